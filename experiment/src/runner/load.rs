//! Reads an experiment's file and all that it names, and finds every mistake before anything is run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use troupe_authoring::{LoadError, LoadedPack, Request};
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_language::capitalised;
use troupe_logic::{Name, Theory};
use troupe_pack::{Diagnostic, File, Pack, Report};
use troupe_world::Script;

use crate::grid::{Layer, Plan, Setups};
use crate::spec::{item, set_path};
use crate::{Condition, ConditionPack, Design, Measures, Settings, Setup, Spec, Trait, hash, pack_hash};

/// A word of a command that ends so is taken for a file that the command runs.
const PROGRAMS: [&str; 13] =
    ["py", "js", "mjs", "ts", "sh", "rb", "pl", "r", "jl", "lua", "php", "jar", "dll"];

pub struct Experiment {
    pub design: Design,
    /// The rules of each condition's world.
    pub(super) theories: Vec<Theory>,
    /// Warnings about those worlds.
    pub doubts: Vec<Report>,
}

/// A condition's setup, and where each part of it was written.
struct Layered {
    whole: Setup,
    /// The top of the file is the first.
    layers: Vec<Layer>,
}

/// A `--set`, and where its key and its value were written.
struct Override {
    setting: String,
    key_at: KeyPath,
    value_at: KeyPath,
}

/// What is found wrong: in the experiment's file, and in the packs and scripts that it names.
#[derive(Default)]
struct Faults {
    mistakes: Mistakes,
    elsewhere: Vec<Report>,
}

/// Paths start from the current folder.
pub fn load(file: File, stem: &str) -> Result<Experiment, Vec<Report>> {
    let (mut pack, source, root) = (Pack::new(&file.name), file.text.clone(), KeyPath::default());
    let own_name = PathBuf::from(Path::new(&file.name).file_name().unwrap_or_default());
    if let Some(tables) = pack.parse(file) {
        pack.root.overlay(tables);
    }
    pack.finish().map_err(|report| vec![report])?;
    let (spec, setups) = loop {
        let spec: Spec = pack.read(&root);
        let setups: Setups =
            spec.setup_paths().into_iter().map(|path| (path.clone(), pack.read(&path))).collect();
        if !pack.report_unknown_keys() {
            break (spec, setups);
        }
    };

    let mut faults = Faults::default();
    let plans = spec.plans(&setups, &mut faults.mistakes);
    spec.check(plans.len(), &mut faults.mistakes);
    setups.iter().for_each(|(path, setup)| setup.check(path, &mut faults.mistakes));
    let (mut conditions, mut worlds) = (Vec::new(), Vec::new());
    for Plan { id, name, about, levels, layers } in plans {
        let layers = [vec![Layer::at(root.clone(), &setups)], layers].concat();
        let whole = layers.iter().fold(Setup::default(), |below, layer| layer.setup.over(&below));
        let setup = Layered { whole, layers };
        let Some(loaded) = setup.loaded(&own_name, Vec::new(), &mut faults) else { continue };
        let script = setup.script(&loaded, &mut faults);
        let traits = setup.traits(&loaded, &own_name, &mut faults);
        let settings = Settings { traits, ..setup.settings(&loaded, &mut faults.mistakes) };
        let cast = loaded.edition.characters.keys().filter(|who| !settings.minds.contains_key(*who));
        conditions.push(Condition { id, name, about, levels, cast: cast.cloned().collect(), settings });
        worlds.push((loaded, script));
    }
    check_trait_names(&setups, &worlds, &mut faults.mistakes);

    let faculties: Vec<Name> =
        troupe_mind::faculty::standard().iter().map(|faculty| faculty.name()).collect();
    let packs =
        worlds.iter().zip(&conditions).map(|((LoadedPack { edition, compiled, .. }, script), condition)| {
            ConditionPack {
                edition,
                compiled,
                script,
                faculties: &faculties,
                has_outside_mind: !condition.settings.minds.is_empty(),
            }
        });
    let packs: Vec<ConditionPack<'_>> = packs.collect();
    let traits: Vec<Name> = setups.values().flat_map(|setup| setup.traits.keys().cloned()).collect();
    let measures = Measures::compile(&spec, &conditions, &packs, &traits, &mut faults.mistakes);
    // Conditions that share a line would each report its mistake.
    let mut seen = BTreeSet::new();
    pack.report(faults.mistakes.into_iter().filter(|one| {
        seen.insert((one.path.clone(), one.within.clone().map(|at| at.start), one.message.clone()))
    }));

    let reports = distinct(faults.elsewhere.into_iter().chain(pack.finish().err()));
    if !reports.is_empty() {
        return Err(reports);
    }

    let name = spec.name.clone().unwrap_or_else(|| capitalised(&stem.replace(['_', '-'], " ")));
    let factors = spec.factor.keys().cloned().collect();
    Ok(Experiment {
        design: Design {
            name,
            seeds: spec.seeds(),
            about: spec.about,
            source,
            factors,
            conditions,
            measures,
        },
        theories: worlds.iter().map(|(loaded, _)| loaded.compiled.definitions.theory.clone()).collect(),
        doubts: distinct(worlds.into_iter().filter_map(|(loaded, _)| loaded.doubts)),
    })
}

/// A name in a trait need be in only one condition's cast.
fn check_trait_names(setups: &Setups, worlds: &[(LoadedPack, Script)], mistakes: &mut Mistakes) {
    let cast: BTreeSet<&str> =
        worlds.iter().flat_map(|(loaded, _)| loaded.edition.world.cast.keys()).map(Name::as_str).collect();
    for (path, setup) in setups.iter().filter(|_| !worlds.is_empty()) {
        for (id, spec) in &setup.traits {
            for (key, names) in [("who", &spec.who), ("except", &spec.except)] {
                for (index, name) in
                    names.iter().enumerate().filter(|(_, name)| !cast.contains(name.as_str()))
                {
                    let at = item(path.key("trait").key(id).key(key), index, names.len());
                    mistakes.unknown(&at, "character", name, cast.iter().copied());
                }
            }
        }
    }
}

/// Removes repeats, since several conditions often share a world or a script.
fn distinct(reports: impl Iterator<Item = Report>) -> Vec<Report> {
    let mut kept = Vec::new();
    for report in reports {
        if !kept.contains(&report) {
            kept.push(report);
        }
    }
    kept
}

/// Text is hashed as it is read, so that its line ends do not count.
pub(super) fn file_hash(path: &str) -> std::io::Result<String> {
    // A mind's program may be a binary, such as Python itself, which is slow to decode and is no text.
    const LARGEST_TEXT: u64 = 4 << 20;
    let text = (std::fs::metadata(path)?.len() <= LARGEST_TEXT).then(|| File::read(path.as_ref()).ok());
    match text.flatten() {
        Some(file) => Ok(hash(file.text)),
        None => std::fs::read(path).map(hash),
    }
}

impl Layered {
    /// The place of `key` in the last layer that has it, or else at the top of the file.
    fn at(&self, key: &str, has: impl Fn(&Setup) -> bool) -> KeyPath {
        self.layers.iter().rfind(|layer| has(&layer.setup)).unwrap_or(&self.layers[0]).path.key(key)
    }

    fn overrides(&self) -> impl Iterator<Item = Override> {
        self.layers.iter().flat_map(|Layer { setup, path, value }| {
            setup.set.iter().enumerate().map(move |(index, setting)| {
                let own = item(path.key("set"), index, setup.set.len());
                let (key_at, value_at) = match value {
                    Some(value) => (path.key("key"), path.key("values").index(*value)),
                    None => (own.clone(), own),
                };
                Override { setting: setting.clone(), key_at, value_at }
            })
        })
    }

    /// The place of the item of `with` that names `file`.
    fn place_of_file(&self, file: &Path) -> Option<KeyPath> {
        self.layers.iter().find_map(|Layer { setup, path, .. }| {
            let index = setup.with.iter().position(|with| Path::new(with) == file)?;
            Some(item(path.key("with"), index, setup.with.len()))
        })
    }

    /// Its traits, each for those of the cast whose key the condition does not `set`.
    fn traits(&self, loaded: &LoadedPack, own_name: &Path, faults: &mut Faults) -> Vec<Trait> {
        let fixed: BTreeSet<String> = self.whole.set.iter().map(|setting| set_path(setting)).collect();
        let (mut traits, mut drawn, mut trials) = (Vec::new(), BTreeSet::new(), Vec::<Vec<Override>>::new());
        for (id, spec) in &self.whole.traits {
            let path = self.at("trait", |setup| setup.traits.contains_key(id)).key(id);
            let Some(mut one) = spec.compile(id, &path, &mut faults.mistakes) else { continue };
            let cast = loaded.edition.world.cast.keys().filter(|who| {
                (spec.who.is_empty() || spec.who.contains(who))
                    && !spec.except.contains(who)
                    && !fixed.contains(&set_path(&one.path(who)))
            });
            one.who = cast.cloned().collect();
            if let Some(who) = one.who.iter().find(|who| !drawn.insert(set_path(&one.path(who)))) {
                (faults.mistakes)
                    .add(Code::Clash, &path.key("key"), format!("another trait also draws this for {who}"))
                    .help("keep them apart with `who` or `except`");
                continue;
            }
            for (round, (value, value_at)) in one.distribution.extremes(&path).into_iter().enumerate() {
                trials.resize_with(trials.len().max(round + 1), Vec::new);
                trials[round].extend(one.who.iter().map(|who| Override {
                    setting: value.setting(&one.path(who)),
                    key_at: path.key("key"),
                    value_at: value_at.clone(),
                }));
            }
            traits.push(one);
        }
        // The pack is tried with every value at the edge of a distribution, so that no draw fails a run.
        for trial in trials {
            self.loaded(own_name, trial, faults);
        }
        traits.retain(|one| !one.who.is_empty());
        traits
    }

    /// Loads its pack, with `more` after its own overrides.
    fn loaded(&self, own_name: &Path, more: Vec<Override>, faults: &mut Faults) -> Option<LoadedPack> {
        let (Setup { world, with, .. }, mistakes) = (&self.whole, &mut faults.mistakes);
        let at_world = self.at("world", |setup| setup.world.is_some());
        let Some(world) = world else {
            mistakes
                .add(Code::Missing, &at_world, "\"world\" is missing")
                .help("name a pack's folder, or a built-in world");
            return None;
        };
        let real = |path: &Path| path.canonicalize().ok();
        if real(own_name).zip(real(world.as_ref())).is_some_and(|(file, pack)| file.starts_with(pack)) {
            mistakes
                .add(Code::Clash, &at_world, "this file would be read as part of that pack")
                .help("keep the experiment beside the pack's folder, and not in it");
            return None;
        }
        let overrides: Vec<Override> = self.overrides().chain(more).collect();
        let set = overrides.iter().map(|one| one.setting.clone()).collect();
        let request = Request { world: world.into(), with: with.iter().map(PathBuf::from).collect(), set };
        let report = match troupe_authoring::load(&request) {
            Ok(loaded) => return Some(loaded),
            Err(LoadError::Mistakes(report)) => report,
            Err(LoadError::NoSuchWorld { name, help }) => {
                let message = format!("there is no folder or built-in world named \"{name}\"");
                mistakes.add(Code::UnknownName, &at_world, message).help(help);
                return None;
            }
            Err(error) => {
                mistakes.add(Code::Unreadable, &at_world, error.to_string());
                return None;
            }
        };

        // What would be a mistake on the command line is one in this file.
        let places = report.diagnostics().iter().map(|found| {
            let is_set = |one: &&Override| {
                found.written().is_some_and(|line| line == format!("--set {}", one.setting))
            };
            match overrides.iter().find(is_set) {
                Some(one) if found.mistake.in_key || found.mistake.code == Code::Override => {
                    Some(one.key_at.clone())
                }
                Some(one) => Some(one.value_at.clone()),
                None => self.place_of_file(found.unreadable.as_deref()?),
            }
        });
        match places.collect::<Option<Vec<KeyPath>>>() {
            Some(places) => {
                for (path, Diagnostic { mistake, .. }) in places.iter().zip(report.diagnostics()) {
                    mistakes.add(mistake.code, path, &mistake.message).help = mistake.help.clone();
                }
            }
            None => faults.elsewhere.push(report),
        }
        None
    }

    fn script(&self, loaded: &LoadedPack, faults: &mut Faults) -> Script {
        let (Some(name), at) = (&self.whole.script, self.at("script", |setup| setup.script.is_some())) else {
            return Script::default();
        };
        let read = File::read(name.as_ref()).map_err(LoadError::from);
        match read.and_then(|file| troupe_authoring::load_script(&file, loaded)) {
            Ok(script) => {
                let last = self.whole.last_tick();
                if let Some(late) = script.0.iter().find(|line| line.tick.0 > last) {
                    let message = format!(
                        "line {} of {name} is at tick {}, and a run ends at {last}",
                        late.line, late.tick
                    );
                    faults
                        .mistakes
                        .add(Code::OutOfRange, &at, message)
                        .help("raise `ticks`, or move the line");
                }
                return script;
            }
            Err(LoadError::Mistakes(report)) => faults.elsewhere.push(report),
            Err(error) => {
                let mistake = faults.mistakes.add(Code::Unreadable, &at, error.to_string());
                mistake.help("name a file, from this file's folder");
            }
        }
        Script::default()
    }

    fn settings(&self, loaded: &LoadedPack, mistakes: &mut Mistakes) -> Settings {
        let (setup, cast) = (self.whole.clone(), &loaded.edition.world.cast);
        let mut files = Vec::from_iter(setup.script.clone());
        for (who, command) in &setup.mind {
            let at = self.at("mind", |setup| setup.mind.contains_key(who)).key(who);
            if !cast.contains_key(who) {
                mistakes.unknown(&at, "character", who, cast.keys().map(Name::as_str)).in_key();
            }
            files.extend(programs(command, &at, mistakes));
        }
        // In a grid, only some of the conditions that share a level may have an outside mind.
        if matches!(&self.layers[..], [_, own] if own.setup.turn_ms.is_some()) && setup.mind.is_empty() {
            mistakes
                .add(
                    Code::Clash,
                    &self.at("turn_ms", |setup| setup.turn_ms.is_some()),
                    "only an outside mind has a deadline",
                )
                .in_key()
                .help("add `mind.NAME = \"COMMAND\"`, or leave this out");
        }
        let hashes = files.into_iter().filter_map(|file| Some((file.clone(), file_hash(&file).ok()?)));
        Settings {
            troupe: env!("CARGO_PKG_VERSION").into(),
            pack_hash: pack_hash(&loaded.edition),
            ticks: setup.last_tick(),
            turn_ms: setup.turn_ms.filter(|_| !setup.mind.is_empty()),
            file_hashes: hashes.collect(),
            minds: BTreeMap::from_iter(setup.mind),
            world: setup.world.unwrap_or_default(),
            with: setup.with,
            set: setup.set,
            script: setup.script,
            traits: Vec::new(),
        }
    }
}

/// The files that `command` runs, those that are found on the search path aside.
fn programs(command: &str, at: &KeyPath, mistakes: &mut Mistakes) -> Vec<String> {
    let words = shlex::split(command).unwrap_or_default();
    let Some((program, args)) = words.split_first() else {
        mistakes
            .add(Code::WrongType, at, "this is not a command")
            .help("write one as in a shell, and close its quotes");
        return Vec::new();
    };
    let is_path = Path::new(program).components().count() > 1;
    if which::which(program).is_err() {
        let mistake = mistakes.add(Code::Unreadable, at, format!("there is no program named \"{program}\""));
        mistake.at_word(command, program).help(match Path::new(program).is_file() {
            true if is_path => "make it executable, or put what runs it first".into(),
            true => format!("write ./{program}, or put what runs it first"),
            false => "name one on the search path, or a path from this file's folder".into(),
        });
    }
    let is_source = |word: &&String| {
        let ending = Path::new(word).extension().unwrap_or_default().to_ascii_lowercase();
        PROGRAMS.iter().any(|known| ending == *known) && !word.starts_with('-') && !word.contains(['=', ':'])
    };
    let source = args.iter().find(is_source);
    if let Some(missing) = source.filter(|file| !Path::new(file).is_file()) {
        let mistake = mistakes.add(Code::Unreadable, at, format!("there is no file named \"{missing}\""));
        mistake.at_word(command, missing).help("paths start from this file's folder");
    }
    source.into_iter().chain(is_path.then_some(program)).cloned().collect()
}
