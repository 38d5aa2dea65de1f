//! A faculty of one's own: the collector looks closely at each thing that it sees somebody handle, once,
//! and keeps count aloud.
//!
//! `cargo run --example collector` prints a story with it. It needs no crate but `troupe-sim`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use troupe_sim::extend::{
    Agenda, Choice, Context, Event, Faculty, Id, Name, Persona, Proposal, Run, RunError, Setup, Step,
    Stimulus, Term, Tick, Upshot, serde_json, standard, text,
};

const SCRIPT: &str = "
    5 ada push eye
    30 ada touch lamp
    60 ada push eye
    70 ada touch eye
";

const REMARKS: [&str; 3] = ["One for the notebook.", "That makes two.", "And another for the collection."];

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

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        if event.is("handling") {
            let things = event.args.iter().filter_map(Term::as_atom).filter(|id| cx.is_a(id, "thing"));
            self.wanted.extend(things.filter(|id| !self.collected.contains(*id)).cloned());
        }
        Vec::new()
    }

    /// Proposing changes nothing, for another faculty may win.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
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
    match start().and_then(|mut run| run.play_to(100)) {
        Ok(story) => {
            story.iter().for_each(|event| println!("{:<13} {}", event.source.as_str(), text(event)));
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
    use troupe_sim::extend::jsonl;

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
