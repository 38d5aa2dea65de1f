//! The flags that several commands share.

use std::ffi::OsString;
use std::io::{BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};

use troupe_model::Event;
use troupe_ops::settings::{Flag, Settings};
use troupe_sim::{Production, Request, story};

const USUAL_WORLD: &str = "pyramid";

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

    /// Doubts about the pack go to standard error.
    pub fn load(&self) -> anyhow::Result<Production> {
        let production = troupe_sim::load(&self.request())?;
        if let Some(doubts) = &production.doubts {
            let _ = writeln!(std::io::stderr(), "{}", doubts.render(crate::failure::colour()));
        }
        Ok(production)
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
    /// Each flag is its name, its key, and its value if it was typed.
    pub fn load(&self, flags: &[(&'static str, &'static str, &Option<String>)]) -> anyhow::Result<Settings> {
        let typed =
            flags.iter().filter_map(|&(name, key, value)| Some(Flag { name, key, value: value.clone()? }));
        Ok(Settings::load(self.config.as_deref(), &typed.collect::<Vec<_>>())?)
    }

    pub fn passed_on(&self) -> Vec<OsString> {
        self.config.iter().map(|file| flag("--config", file)).collect()
    }
}

/// Where a world is stored: where the settings say, or else in a folder named after it.
pub fn data_folder(settings: &Settings, production: &Production) -> PathBuf {
    settings.world.data.clone().unwrap_or_else(|| Path::new("troupe-data").join(&production.name))
}

/// The flags by which `run` and `sim` supervise a service.
#[derive(clap::Args)]
pub struct ChildArgs {
    /// Print a line of JSON when ready, and stop when standard input ends
    #[arg(long, hide = true)]
    pub supervised: bool,
}

impl ChildArgs {
    pub fn announce(&self, ready: &serde_json::Value) {
        if self.supervised {
            // If the supervisor has gone, standard input has ended too.
            let _ = writeln!(std::io::stdout(), "{ready}");
        }
    }
}

#[derive(clap::ValueEnum, Clone, Copy)]
pub enum Format {
    Text,
    Jsonl,
}

/// Prints a story on standard output.
pub struct Printer(Format, BufWriter<StdoutLock<'static>>);

impl Printer {
    pub fn new(format: Format) -> Self {
        Self(format, BufWriter::new(std::io::stdout().lock()))
    }

    pub fn print<'a>(
        &mut self,
        events: impl IntoIterator<Item = &'a std::sync::Arc<Event>>,
    ) -> std::io::Result<()> {
        events.into_iter().try_for_each(|event| match self.0 {
            Format::Text => writeln!(self.1, "{}", story::text(event)),
            Format::Jsonl => writeln!(self.1, "{}", story::jsonl(event)),
        })
    }

    pub fn finish(mut self) -> std::io::Result<()> {
        self.1.flush()
    }
}
