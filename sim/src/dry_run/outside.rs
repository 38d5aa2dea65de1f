//! Tells a miss that is the pack's fault from one that waits for something that a dry run cannot supply.

use troupe_authoring::LoadedPack;
use troupe_language::{Interpreter, ParamKind};
use troupe_logic::{Term, Use, uses};
use troupe_model::headway::Stage;
use troupe_world::spec::Doer;

use super::coverage::{Coverage, Record};
use super::openings::could_match;
use super::pieces::{Kind, own_line};

/// What only somebody outside the stand-in's powers can bring about.
pub(super) struct Outside<'a> {
    loaded: &'a LoadedPack,
    /// The facts that a player makes true by typing words or a number of their own, and those that follow from them.
    guessed: Vec<Term>,
}

const WORDS: &str = "words that only a player could think of";

impl<'a> Outside<'a> {
    pub fn of(loaded: &'a LoadedPack) -> Self {
        // For each action and case that the pack wrote: whether it takes a player's own words, its condition and its effects.
        let mut rules: Vec<(bool, Term, Term)> = Vec::new();
        let read =
            |text: &Option<String>| text.as_ref().and_then(|text| text.parse().ok()).unwrap_or(Term::TRUE);
        for (act, spec) in &loaded.edition.world.action {
            let params =
                loaded.compiled.definitions.action(act).into_iter().flat_map(|action| &action.params);
            let mut kinds = params.map(|param| &param.kind);
            let is_free = is_for_players(spec.by)
                && kinds.any(|kind| matches!(kind, ParamKind::Text | ParamKind::Number | ParamKind::Word));
            let needs = Term::all(spec.needs.iter().map(|need| read(&need.that)).chain([read(&spec.when)]));
            let cases = spec
                .case
                .iter()
                .map(|(name, case)| (format!("action.{act}.case.{name}"), &case.when, &case.then));
            for (origin, when, then) in cases.chain([(format!("action.{act}"), &None, &spec.then)]) {
                if own_line(loaded, &origin).is_some() {
                    rules.push((is_free, Term::all([needs.clone(), read(when)]), read(then)));
                }
            }
        }
        let mut outside = Self { loaded, guessed: Vec::new() };
        while let Some(index) =
            rules.iter().position(|(is_free, when, _)| *is_free || outside.is_guessed(when))
        {
            let (.., effects) = rules.swap_remove(index);
            // Where things are changes in too many other ways for this to say anything.
            let telling = effects
                .conjuncts()
                .iter()
                .filter(|effect| effect.parts().0 != "in" || effect.args()[0].is_ground());
            outside.guessed.extend(
                telling
                    .map(|effect| if let ("not", [fact]) = effect.parts() { fact } else { effect })
                    .cloned(),
            );
        }
        outside
    }

    /// What the piece waits for, if that is why it never happened.
    pub fn awaited(&self, coverage: &Coverage, record: &Record) -> Option<&'static str> {
        let (piece, miss, world) = (&record.piece, record.nearest()?, &self.loaded.edition.world);
        let definitions = &self.loaded.compiled.definitions;
        let is_barred = |place| !coverage.visited.contains(place) && !self.guessed.is_empty();
        let is_percept = |on: &Term| definitions.percepts.iter().any(|percept| percept == on.parts().0);
        match (miss.headway.stage, &miss.headway.goal) {
            _ if self.has_lost_to_rival(coverage, record) => {
                Some("a seed in which its rivals do not get there first")
            }
            (Stage::Role, Some(goal))
                if goal.args().last()?.as_atom().is_some_and(|role| world.role.contains_key(role)) =>
            {
                Some("a director to assign the role")
            }
            (Stage::Place, _) if piece.lent.as_ref()?.places.iter().all(is_barred) => Some(WORDS),
            (Stage::Unprompted, _) if piece.on.iter().any(is_percept) => Some("a renderer's sensors"),
            (Stage::Unprompted, _) if record.attempt.is_none() && piece.on.iter().any(is_of_grammar) => {
                Some(WORDS)
            }
            (Stage::Unprompted | Stage::Unperceived, _)
                if record.attempt.is_none() && piece.on.iter().any(|on| self.is_typed(on)) =>
            {
                Some("an act that the stand-in had no chance to try")
            }
            (Stage::Condition, Some(goal)) if !miss.is_unknown => {
                let read = definitions.theory.depends_on(goal);
                if read.iter().any(|predicate| world.engine.contains_key(&predicate.name)) {
                    Some("a game engine")
                } else if read.iter().any(|predicate| predicate.name == "senses") {
                    Some("a renderer's sensors")
                } else {
                    self.is_guessed(goal).then_some(WORDS)
                }
            }
            (Stage::Possible | Stage::Lost, _) if piece.kind == Kind::Hint => {
                Some("a player who is stuck for longer")
            }
            _ => None,
        }
    }

    /// Whether it is a goal about one particular thing, and another character has attained the very same goal.
    fn has_lost_to_rival(&self, coverage: &Coverage, record: &Record) -> bool {
        let Some(want) = &record.piece.want else { return false };
        let (things, mut names_thing) = (&self.loaded.edition.world.thing, false);
        want.walk(&mut |part| names_thing |= part.as_atom().is_some_and(|id| things.contains_key(id)));
        let is_rival =
            |other: &Record| other.piece.name == record.piece.name && other.piece.want.as_ref() == Some(want);
        names_thing && coverage.records.iter().any(|other| is_rival(other) && other.has_happened())
    }

    /// Whether `condition` reads a guessed fact, itself or through a rule that the pack wrote.
    fn is_guessed(&self, condition: &Term) -> bool {
        let theory = &self.loaded.compiled.definitions.theory;
        let goals = |condition: &Term| -> Vec<Term> {
            let used = uses(condition).into_iter();
            used.filter_map(|used| if let Use::Goal(goal) = used { Some(goal.clone()) } else { None })
                .collect()
        };
        let read = theory.depends_on(condition);
        let below = read
            .iter()
            .flat_map(|predicate| theory.defining(predicate))
            .flat_map(|clause| goals(clause.body()));
        // A rule's goal with no constant in it would match every fact of its predicate.
        let below = below.filter(|goal| goal.args().is_empty() || goal.args().iter().any(Term::is_ground));
        goals(condition)
            .into_iter()
            .chain(below)
            .any(|goal| self.guessed.iter().any(|fact| could_match(&goal, fact)))
    }

    /// Whether a player can do something that `trigger` describes.
    fn is_typed(&self, trigger: &Term) -> bool {
        let name = trigger.parts().0;
        let mut actions = self
            .loaded
            .edition
            .world
            .action
            .iter()
            .filter(|(_, spec)| is_for_players(spec.by) && !spec.typed.is_empty());
        let world = &self.loaded.edition.world;
        world.topic.contains_key(name)
            || world.intent.contains_key(name)
            || actions.any(|(act, spec)| act == name || spec.is.iter().any(|class| class == name))
    }
}

fn is_for_players(doer: Doer) -> bool {
    matches!(doer, Doer::Anyone | Doer::Players)
}

/// Whether `trigger` is an intent that has no examples to try.
fn is_of_grammar(trigger: &Term) -> bool {
    Interpreter::grammar_intents().any(|intent| intent == trigger.parts().0)
}
