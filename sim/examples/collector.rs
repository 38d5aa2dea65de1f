//! A faculty of one's own: the collector looks closely at each thing that it sees somebody handle, once,
//! and keeps count aloud. It has a key of its own, `notebook`, and a section in `why`.
//!
//! `cargo run --example collector` prints a story with it. It needs no crate but `troupe-sim`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use troupe_sim::extend::schemars::JsonSchema;
use troupe_sim::extend::serde::{Deserialize, Serialize};
use troupe_sim::extend::{
    Agenda, Choice, Context, Event, Faculty, Id, KeySet, Keys, Name, Persona, Portrait, Proposal, Run,
    RunError, Setup, Step, Stimulus, Table, Term, Tick, Upshot, serde_json, standard, text,
};

const SCRIPT: &str = "
    5 ada push eye
    30 ada touch lamp
    60 ada push eye
    70 ada touch eye
";

const REMARKS: [&str; 3] = ["One for the notebook.", "That makes two.", "And another for the collection."];

/// Its keys, as an author writes them in a character's file.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(crate = "troupe_sim::extend::serde", default)]
#[schemars(crate = "troupe_sim::extend::schemars")]
struct NotebookSpec {
    /// How many things it has room to collect, from 0 to 100. The default is 10.
    notebook: Option<u8>,
}

/// Its keys, compiled.
#[derive(Debug)]
struct Notebook {
    pages: u8,
}

impl Keys for Notebook {
    type Spec = NotebookSpec;

    fn compile(spec: NotebookSpec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self {
        if let Some(pages) = spec.notebook {
            table.compiler.mistakes.check_range(&table.path.key("notebook"), pages, 0..=100);
        }
        Self { pages: spec.notebook.or(stock.map(|stock| stock.pages)).unwrap_or(10) }
    }
}

#[derive(Default)]
struct Collector {
    /// Ordered sets, because a hash's order would change the story from one run to the next.
    wanted: BTreeSet<Id>,
    collected: BTreeSet<Id>,
}

impl Faculty for Collector {
    /// The `source` of its acts in the story, and the name of its section in a checkpoint.
    fn name(&self) -> Name {
        "collector".into()
    }

    /// It has the energy to act about this many ticks after it last did.
    fn period(&self, _: &Persona) -> u32 {
        6
    }

    fn keys(&self) -> Option<KeySet> {
        Some(KeySet::of::<Notebook>())
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        if event.is("handling") {
            let things = event.args.iter().filter_map(Term::as_atom).filter(|id| cx.is_a(id, "thing"));
            self.wanted.extend(things.filter(|id| !self.collected.contains(*id)).cloned());
        }
        Vec::new()
    }

    /// Proposing changes nothing, for another faculty may win.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        if self.collected.len() >= cx.persona.keys::<Notebook>().pages.into() {
            return;
        }
        let Some(thing) = cx.in_view("thing").find(|thing| self.wanted.contains(*thing)) else { return };
        let remark = REMARKS[self.collected.len().min(REMARKS.len() - 1)];
        let steps = vec![
            Step::Act(vec![Term::new("examine", [thing.into()])]),
            Step::Act(vec![Term::new("say", [Term::text(remark)])]),
        ];
        agenda.propose(Proposal {
            choice: Choice::of("collect", steps, cx.bindings()),
            answers: None,
            fit: 40,
            mark: thing.into(),
            reason: format!("somebody has handled {thing}, which it has yet to collect"),
        });
    }

    /// The proposal with this mark has won.
    fn began(&mut self, mark: &Term, _: Tick) {
        self.collected.extend(mark.as_atom().and_then(|thing| self.wanted.take(thing)));
    }

    /// Its section of the portrait, which is what `why --json` prints.
    fn describe(&self, _: &Context<'_>, portrait: &mut Portrait) {
        portrait.add_section("collection", &self.collected);
    }

    /// Its section of `why`, which is made from the portrait alone.
    fn explain(&self, portrait: &Portrait) -> Vec<String> {
        let collected: Vec<Id> = portrait.section("collection").unwrap_or_default();
        collected.iter().map(|thing| format!("It has collected {thing}.")).collect()
    }

    fn save(&self) -> Option<(u32, serde_json::Value)> {
        Some((1, serde_json::json!([self.wanted, self.collected])))
    }

    fn restore(&mut self, version: u32, state: serde_json::Value) -> Result<(), String> {
        if version != 1 {
            return Err(format!("there is no version {version} of the collector"));
        }
        (self.wanted, self.collected) = serde_json::from_value(state).map_err(|error| error.to_string())?;
        Ok(())
    }
}

fn faculties() -> Vec<Box<dyn Faculty>> {
    let mut faculties = standard();
    faculties.push(Box::new(Collector::default()));
    faculties
}

fn start() -> Result<Run, RunError> {
    Run::start(&Setup { seed: 1, script: SCRIPT.into(), ..Setup::new("pyramid", faculties) })
}

fn main() -> ExitCode {
    match start().and_then(|mut run| Ok((run.play_to(100)?, run.why("harker")?))) {
        Ok((story, why)) => {
            for event in &story {
                println!("{:<13} {}", event.source.as_str(), text(event));
            }
            println!("\n{why}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use troupe_sim::extend::{Faculties, jsonl};

    use super::*;

    #[test]
    fn it_collects_each_thing_once_and_says_why() {
        let story = start().unwrap().play_to(100).unwrap();
        let own: Vec<_> = story.iter().filter(|event| event.source == "collector").collect();
        let done: Vec<String> =
            own.iter().map(|event| Term::new(&event.act, event.args.clone()).to_string()).collect();
        assert_eq!(
            done,
            ["examine(eye)", r#"say("One for the notebook.")"#, "examine(lamp)", r#"say("That makes two.")"#]
        );
        assert!(own[0].reason.contains("somebody has handled eye"), "{}", own[0].reason);
    }

    #[test]
    fn why_has_its_section_once_it_has_collected_something() {
        let mut run = start().unwrap();
        run.play_to(1).unwrap();
        assert!(!run.why("harker").unwrap().contains("The collector faculty"));
        run.play_to(100).unwrap();
        let why = run.why("harker").unwrap();
        assert!(
            why.ends_with("\n\nThe collector faculty:\n  It has collected eye.\n  It has collected lamp."),
            "{why}"
        );
        assert!(run.why("harper").unwrap_err().to_string().contains("harper"));
    }

    /// A world in which Ada handles two things in front of Tim, whose file ends with `keys`.
    fn collected(stock: &str, keys: &str, faculties: Faculties) -> Result<usize, RunError> {
        let folder = tempfile::tempdir().unwrap();
        let world = r#"
            format = 1
            start = "shed"
            place.shed = {}
            thing.cup.in = "shed"
            thing.jug.in = "shed"
            cast.tim.in = "shed"
        "#;
        std::fs::write(folder.path().join("world.toml"), format!("{world}\n{stock}")).unwrap();
        let tim = format!("format = 1\ncharacter = \"tim\"\n{keys}\n");
        std::fs::write(folder.path().join("tim.toml"), tim).unwrap();
        let script = "5 ada touch cup\n30 ada touch jug".into();
        let story = Run::start(&Setup { script, ..Setup::new(folder.path(), faculties) })?.play_to(80)?;
        Ok(story.iter().filter(|event| event.source == "collector" && event.act == "examine").count())
    }

    #[test]
    fn its_key_is_read_from_a_characters_file_or_inherited_from_the_stock() {
        assert_eq!(collected("", "", faculties).unwrap(), 2);
        assert_eq!(collected("", "notebook = 1", faculties).unwrap(), 1);
        assert_eq!(collected("stock.notebook = 0", "", faculties).unwrap(), 0);
        assert_eq!(collected("stock.notebook = 0", "notebook = 2", faculties).unwrap(), 2);
    }

    #[test]
    fn a_mistake_in_its_key_is_shown_at_its_line() {
        let cases: [(&str, Faculties, &str); 4] = [
            ("notebook = 101", faculties, "101 is out of range"),
            ("notebook = \"big\"", faculties, "expected a whole number"),
            ("notebok = 1", faculties, "did you mean \"notebook\"?"),
            ("notebook = 1", standard, "\"notebook\" is not a key here"),
        ];
        for (keys, faculties, message) in cases {
            let error = collected("", keys, faculties).unwrap_err().to_string();
            assert!(error.contains(message) && error.contains("tim.toml:3:"), "{error}");
        }
    }

    #[test]
    fn what_it_has_collected_outlives_its_mind() {
        let (calm, mut run, mut shaken) =
            (start().unwrap().play_to(100).unwrap(), start().unwrap(), Vec::new());
        for tick in (5..=100).step_by(5) {
            shaken.extend(run.play_to(tick).unwrap().iter().map(|event| jsonl(event)));
            run.reload_minds().unwrap();
        }
        assert_eq!(shaken, calm.iter().map(|event| jsonl(event)).collect::<Vec<_>>());
    }

    #[test]
    fn a_state_that_cannot_be_restored_or_a_wrong_world_is_an_error() {
        struct Forgetful;
        impl Faculty for Forgetful {
            fn name(&self) -> Name {
                "forgetful".into()
            }
            fn period(&self, _: &Persona) -> u32 {
                1
            }
            fn propose(&self, _: &Context<'_>, _: &mut Agenda<'_>) {}
            fn save(&self) -> Option<(u32, serde_json::Value)> {
                Some((1, true.into()))
            }
            fn restore(&mut self, _: u32, _: serde_json::Value) -> Result<(), String> {
                Err("it is all a blur".into())
            }
        }
        let mut run = Run::start(&Setup::new("pyramid", || vec![Box::new(Forgetful)])).unwrap();
        run.play_to(3).unwrap();
        run.reload_minds().unwrap();
        let error = run.play_to(9).unwrap_err().to_string();
        assert!(error.contains("forgetful") && error.contains("it is all a blur"), "{error}");
        let error = Run::start(&Setup::new("pyramd", faculties)).err().unwrap().to_string();
        assert!(error.contains("pyramd"), "{error}");
    }
}
