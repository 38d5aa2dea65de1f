//! Each faculty has its own random stream, so adding one changes no other's choices.

use troupe_model::Seed;
use troupe_sim::extend::{
    Agenda, Choice, Context, Faculties, Faculty, Name, Persona, Proposal, Run, Setup, Step, Term, jsonl,
    standard,
};

/// It draws numbers, and proposes something that never has the energy to win.
struct Silent;

impl Faculty for Silent {
    fn name(&self) -> Name {
        "silent".into()
    }

    fn period(&self, _: &Persona) -> u32 {
        3
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let fit = -10_000 - agenda.dice.below(100) as i32;
        let choice = Choice::of("mumble", vec![Step::Act(vec![Term::atom("smile")])], cx.bindings());
        agenda.propose(Proposal { choice, answers: None, fit, mark: Term::TRUE, reason: "no reason".into() });
    }
}

fn silent_first() -> Vec<Box<dyn Faculty>> {
    let mut faculties = standard();
    faculties.insert(0, Box::new(Silent));
    faculties
}

fn silent_last() -> Vec<Box<dyn Faculty>> {
    let mut faculties = standard();
    faculties.push(Box::new(Silent));
    faculties
}

fn story(world: &str, seed: u64, faculties: Faculties) -> Vec<String> {
    let script = "20 ada say hello\n35 ada hint".into();
    let mut run = Run::start(&Setup { seed, script, ..Setup::new(world, faculties) }).unwrap();
    run.play_to(120).unwrap().iter().map(|event| jsonl(event)).collect()
}

#[test]
fn a_silent_new_faculty_changes_no_story() {
    for world in ["pyramid", "playground", "school", "roommates", "museum"] {
        let usual = story(world, 1, standard);
        assert_ne!(story(world, 2, standard), usual, "{world} does not depend on chance");
        assert_eq!(story(world, 1, silent_first), usual, "{world}");
        assert_eq!(story(world, 1, silent_last), usual, "{world}");
    }
}

#[test]
fn forks_with_neighbouring_numbers_or_labels_are_independent() {
    let root = Seed(1).dice("root");
    let draw = |label, number| root.fork(label, number).below(4);
    for (label, offset) in [("a", 1), ("b", 0)] {
        let mut pairs = [0; 16];
        for number in 0..16_000 {
            pairs[4 * draw("a", number) + draw(label, number + offset)] += 1;
        }
        // Each count has a mean of 1,000, and a standard deviation of about 31.
        assert!(pairs.iter().all(|count| (850..1150).contains(count)), "{pairs:?}");
    }
}
