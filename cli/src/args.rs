//! The flags that several commands share.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use troupe_authoring::{LoadedPack, Request};
use troupe_ops::access::{Gate, KeysError, Scope, Security, read_password};
use troupe_ops::health::Health;
use troupe_ops::monitor;
use troupe_ops::net::Peer;
use troupe_ops::settings::{Flag, Settings};
use troupe_store::Location;
use troupe_world::Edition;
use troupe_world_service::DataFolder;

const USUAL_WORLD: &str = "pyramid";

/// A flag's name, its key, and its value if it was typed.
type Typed<'a> = (&'static str, &'static str, &'a Option<String>);

#[derive(clap::Args, Default)]
pub struct PackArgs {
    /// A pack's folder, or the name of a built-in world [default: pyramid]
    #[arg(id = "pack", value_name = "WORLD")]
    world: Option<PathBuf>,
    /// Bring a character's file, or a sample character, into the cast
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    /// Override a value of the pack, as in harker.norm.fear=0
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
}

impl PackArgs {
    pub fn request(&self) -> Request {
        Request {
            world: self.world.clone().unwrap_or(USUAL_WORLD.into()),
            with: self.with.clone(),
            set: self.set.clone(),
        }
    }

    pub fn names_world(&self) -> bool {
        self.world.is_some()
    }

    /// Whether any of these flags was given.
    pub fn is_typed(&self) -> bool {
        self.world.is_some() || !self.with.is_empty() || !self.set.is_empty()
    }

    /// Loads the pack, and prints its warnings.
    pub fn load(&self) -> anyhow::Result<LoadedPack> {
        let loaded = troupe_authoring::load(&self.request())?;
        crate::failure::show_doubts(loaded.doubts.as_ref());
        Ok(loaded)
    }

    /// The same flags, for a child process.
    pub fn passed_on(&self) -> Vec<OsString> {
        let world = self.request().world;
        let world = if world.to_string_lossy().starts_with('-') { Path::new(".").join(world) } else { world };
        let with = self.with.iter().map(|file| flag("--with", file));
        [world.into()]
            .into_iter()
            .chain(with)
            .chain(self.set.iter().map(|setting| flag("--set", setting)))
            .collect()
    }
}

/// `--name=value`, which is safe whatever the value starts with.
pub fn flag(name: &str, value: impl AsRef<std::ffi::OsStr>) -> OsString {
    [name.as_ref(), "=".as_ref(), value.as_ref()].into_iter().collect()
}

#[derive(clap::Args, Default)]
pub struct SettingsArgs {
    /// The settings file [default: $TROUPE_CONFIG, or troupe.toml if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl SettingsArgs {
    pub fn load(&self, flags: &[Typed<'_>]) -> anyhow::Result<Settings> {
        let typed =
            flags.iter().filter_map(|&(name, key, value)| Some(Flag { name, key, value: value.clone()? }));
        Ok(Settings::load(self.config.as_deref(), &typed.collect::<Vec<_>>())?)
    }

    pub fn passed_on(&self) -> Vec<OsString> {
        self.config.iter().map(|file| flag("--config", file)).collect()
    }
}

/// The settings of a command that listens or connects.
#[derive(clap::Args, Default)]
pub struct AccessArgs {
    /// Use TLS and tokens from this folder, which `troupe keys` made
    #[arg(long, value_name = "DIR")]
    keys: Option<String>,
    /// Allow addresses off loopback with no TLS and no tokens
    #[arg(long)]
    insecure: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

impl AccessArgs {
    /// The settings, and the keys of `role`.
    pub fn load(&self, role: &str, flags: &[Typed<'_>]) -> anyhow::Result<(Settings, Security)> {
        let insecure = self.insecure.then(|| "true".into());
        let own = [("--keys", "security.keys", &self.keys), ("--insecure", "security.insecure", &insecure)];
        let settings = self.settings.load(&[flags, &own].concat())?;
        let security = Security::new(&settings.security, role).with_liveness(settings.liveness);
        Ok((settings, security))
    }

    pub fn settings(&self) -> &SettingsArgs {
        &self.settings
    }

    pub fn passed_on(&self) -> Vec<OsString> {
        let (keys, insecure) =
            (self.keys.iter().map(|keys| flag("--keys", keys)), self.insecure.then(|| "--insecure".into()));
        self.settings.passed_on().into_iter().chain(keys).chain(insecure).collect()
    }
}

/// The flags of a command that calls a running world.
#[derive(clap::Args)]
pub struct WorldArgs {
    /// The world's gRPC address, or several with commas between [default: 127.0.0.1:7411]
    #[arg(long, value_name = "HOST:PORT")]
    world: Option<String>,
    #[command(flatten)]
    access: AccessArgs,
}

impl WorldArgs {
    pub fn load(&self, role: Scope, flags: &[Typed<'_>]) -> anyhow::Result<(Settings, Peer)> {
        let (settings, security) =
            self.access.load(role.name(), &[flags, &[("--world", "play.world", &self.world)]].concat())?;
        let world = security.peer(&settings.play_world())?;
        Ok((settings, world))
    }
}

#[derive(clap::Args, Default)]
pub struct StoreArgs {
    /// The folder that holds the journal
    #[arg(long, value_name = "DIR")]
    data: Option<String>,
    /// The PostgreSQL database that holds it, as postgres://USER@HOST/DATABASE
    #[arg(long, value_name = "URL", conflicts_with = "data")]
    store: Option<String>,
}

impl StoreArgs {
    pub fn flags(&self) -> [Typed<'_>; 2] {
        [("--data", "world.data", &self.data), ("--store", "world.store", &self.store)]
    }

    pub fn is_typed(&self) -> bool {
        self.data.is_some() || self.store.is_some()
    }

    /// Only what was typed, so that a password in the settings never shows among a child's arguments.
    pub fn passed_on(&self) -> Vec<OsString> {
        self.flags().iter().filter_map(|(name, _, value)| Some(flag(name, value.as_ref()?))).collect()
    }

    /// For a command that has no world to name a folder after.
    pub fn load(&self, settings: &SettingsArgs) -> anyhow::Result<Location> {
        let location = named_store(&settings.load(&self.flags())?)?;
        location.context("say which story with --data or --store, as in `--data troupe-data/pyramid`")
    }
}

/// The store that the settings name, if they name one.
pub fn named_store(settings: &Settings) -> anyhow::Result<Option<Location>> {
    let Some(named) = &settings.world.data else { return Ok(None) };
    let file = settings.world.store_password_file.as_deref().map(read_password).transpose()?;
    Ok(Some(Location::parse(named, file)?))
}

/// The store that the settings have `named`, or else the pack's own data folder. Keep the [`DataFolder`] until
/// the story has begun.
pub fn choose_store(named: Option<Location>, pack: &Edition) -> (Location, Option<DataFolder>) {
    if let Some(named) = named {
        return (named, None);
    }
    let found = DataFolder::find(pack);
    found.warnings.iter().for_each(|warning| crate::failure::warn(warning));
    (Location::Folder(found.path.clone()), Some(found))
}

/// The flag of the commands that play a pack on a stored story.
#[derive(clap::Args, Default)]
pub struct ReplaceArgs {
    /// Continue the stored story with this pack, even if the story is of another world
    #[arg(long)]
    pub replace_world: bool,
}

impl ReplaceArgs {
    pub fn apply(&self, edition: Edition) -> Edition {
        if self.replace_world { edition.replacing_world() } else { edition }
    }

    /// The flag must say which story it means.
    pub fn check(&self, named: Option<&Location>) -> anyhow::Result<()> {
        anyhow::ensure!(named.is_some() || !self.replace_world, "--replace-world needs --data or --store");
        Ok(())
    }
}

/// The flags of all three services.
#[derive(clap::Args)]
pub struct ServiceArgs {
    /// Serve /metrics, /healthz and /readyz at this address
    #[arg(long, value_name = "HOST:PORT")]
    monitor: Option<String>,
    /// Print a line of JSON when ready, and stop when standard input ends
    #[arg(long, hide = true)]
    pub supervised: bool,
    #[command(flatten)]
    access: AccessArgs,
}

impl ServiceArgs {
    pub fn load(&self, role: &str, flags: &[Typed<'_>]) -> anyhow::Result<(Settings, Security)> {
        self.access.load(role, &[flags, &[("--monitor", "monitor.listen", &self.monitor)]].concat())
    }

    /// Starts the monitor, if the settings ask for one.
    pub fn monitor(
        &self,
        service: &'static str,
        settings: &Settings,
        gate: impl FnOnce() -> Result<Gate, KeysError>,
    ) -> anyhow::Result<Health> {
        let health = Health::default();
        if let Some(address) = settings.monitor.listen {
            let gate = gate()?;
            // A supervisor's children have one setting between them.
            let listener = gate.listen_for_http(address, self.supervised)?;
            tracing::info!(
                "the {service}'s monitor is at {}://{}/",
                web_scheme(gate.has_tls()),
                listener.address
            );
            monitor::start(listener, service, health.clone(), gate)?;
        }
        Ok(health)
    }

    pub fn announce(&self, ready: &serde_json::Value) {
        if self.supervised {
            // If the supervisor has gone, standard input has ended too.
            let _ = writeln!(std::io::stdout(), "{ready}");
        }
    }
}

pub fn web_scheme(has_tls: bool) -> &'static str {
    if has_tls { "https" } else { "http" }
}
