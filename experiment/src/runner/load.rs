//! Reads an experiment's file and all that it names, and finds every mistake before anything is run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use troupe_authoring::{LoadError, LoadedPack, Request};
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_language::{capitalised, spaced};
use troupe_logic::{Name, Theory};
use troupe_pack::{Diagnostic, File, Pack, Report};
use troupe_world::Script;

use crate::{Condition, ConditionPack, Design, Measures, Settings, Setup, Spec, hash, pack_hash};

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
struct Layered<'a> {
    whole: Setup,
    own: &'a Setup,
    common: &'a Setup,
    path: KeyPath,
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
    let (spec, common, setups) = loop {
        let (spec, common): (Spec, Setup) = (pack.read(&root), pack.read(&root));
        let setups: Vec<Setup> =
            spec.condition.keys().map(|id| pack.read(&KeyPath::of(&["condition", id]))).collect();
        if !pack.report_unknown_keys() {
            break (spec, common, setups);
        }
    };

    let mut faults = Faults::default();
    spec.check(&mut faults.mistakes);
    common.check(&root, &mut faults.mistakes);
    let (mut conditions, mut worlds) = (Vec::new(), Vec::new());
    for ((id, words), own) in spec.condition.iter().zip(&setups) {
        let path = KeyPath::of(&["condition", id]);
        own.check(&path, &mut faults.mistakes);
        let setup = Layered { whole: own.over(&common), own, common: &common, path };
        let Some(loaded) = setup.loaded(&own_name, &mut faults) else { continue };
        let script = setup.script(&loaded, &mut faults);
        let settings = setup.settings(&loaded, &mut faults.mistakes);
        let name = words.name.clone().unwrap_or_else(|| capitalised(&spaced(id)));
        conditions.push(Condition { id: id.clone(), name, about: words.about.clone(), settings });
        worlds.push((loaded, script));
    }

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
    let measures = Measures::compile(&spec, &packs, &mut faults.mistakes);
    pack.report(faults.mistakes);

    let reports = distinct(faults.elsewhere.into_iter().chain(pack.finish().err()));
    if !reports.is_empty() {
        return Err(reports);
    }

    let name = spec.name.clone().unwrap_or_else(|| capitalised(&stem.replace(['_', '-'], " ")));
    Ok(Experiment {
        design: Design { name, seeds: spec.seeds(), about: spec.about, source, conditions, measures },
        theories: worlds.iter().map(|(loaded, _)| loaded.compiled.definitions.theory.clone()).collect(),
        doubts: distinct(worlds.into_iter().filter_map(|(loaded, _)| loaded.doubts)),
    })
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

impl Layered<'_> {
    fn at(&self, key: &str, is_own: bool) -> KeyPath {
        if is_own { self.path.key(key) } else { KeyPath::of(&[key]) }
    }

    /// The place of an item of `set` or `with`, where the `common` ones come first.
    fn at_item(&self, key: &str, index: usize, common: usize, own: usize) -> KeyPath {
        match index.checked_sub(common) {
            Some(_) if own == 1 => self.at(key, true),
            Some(index) => self.at(key, true).index(index),
            None if common == 1 => self.at(key, false),
            None => self.at(key, false).index(index),
        }
    }

    fn loaded(&self, own_name: &Path, faults: &mut Faults) -> Option<LoadedPack> {
        let (Setup { world, set, with, .. }, mistakes) = (&self.whole, &mut faults.mistakes);
        let at_world = self.at("world", self.own.world.is_some());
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
        let request =
            Request { world: world.into(), with: with.iter().map(PathBuf::from).collect(), set: set.clone() };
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
            let is_set =
                |setting: &String| found.written().is_some_and(|line| line == format!("--set {setting}"));
            let is_with = |file: &String| found.unreadable.as_deref() == Some(Path::new(file));
            match (set.iter().position(is_set), with.iter().position(is_with)) {
                (Some(index), _) => {
                    Some(self.at_item("set", index, self.common.set.len(), self.own.set.len()))
                }
                (_, Some(index)) => {
                    Some(self.at_item("with", index, self.common.with.len(), self.own.with.len()))
                }
                _ => None,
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
        let (Some(name), at) = (&self.whole.script, self.at("script", self.own.script.is_some())) else {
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
            let at = self.at("mind", self.own.mind.contains_key(who)).key(who);
            if !cast.contains_key(who) {
                mistakes.unknown(&at, "character", who, cast.keys().map(Name::as_str)).in_key();
            }
            files.extend(programs(command, &at, mistakes));
        }
        if self.own.turn_ms.is_some() && setup.mind.is_empty() {
            mistakes
                .add(Code::Clash, &self.at("turn_ms", true), "only an outside mind has a deadline")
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
