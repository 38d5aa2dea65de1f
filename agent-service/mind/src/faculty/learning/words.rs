//! Makes what it can of a player's teaching, which has words and deeds and no payload.

use troupe_language::{Complement, Preposition, Statement, Unheard, act_term, spoken_words, statements};
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id, Step};

use crate::cycle::Context;
use crate::faculty::common::commands::{Errand, Listener};

/// The variable for the example, in a rule.
pub const IT: Name = Name::fixed("X");

pub enum Instruction {
    /// Goals about [`IT`].
    Reasons(Vec<Term>),
    Task(Vec<Step>),
    /// It has the form of a task, but these words name nothing that the pupil knows of.
    Unknown(String),
    Unclear,
}

pub struct Hearing<'a, 'b> {
    pub cx: &'a Context<'b>,
    pub example: &'a Id,
    pub teacher: &'a Id,
    /// The sub-tasks so far.
    pub steps: &'a [Step],
    /// How many goals it has been told already, which keeps new variables apart from old ones.
    pub reasons: usize,
}

impl Hearing<'_, '_> {
    pub fn hear(&self, said: &str) -> Instruction {
        if let Some(goals) = self.reasons(said) {
            return Instruction::Reasons(goals);
        }
        match self.listener().errands(said) {
            Ok(errands) => Instruction::Task(
                self.with_taking(errands.into_iter().flat_map(|(_, errand)| self.steps(errand)).collect()),
            ),
            Err(Unheard::UnknownName(name)) => Instruction::Unknown(name),
            Err(Unheard::NotACommand) => Instruction::Unclear,
        }
    }

    /// "Put it in the basket" leaves it unsaid that the thing is first picked up.
    fn with_taking(&self, mut steps: Vec<Step>) -> Vec<Step> {
        let it = Term::var("Thing");
        let is_such = |step: &Step, test: &dyn Fn(&Term) -> bool| matches!(step, Step::Act(acts) if acts.iter().any(test));
        let takes = |act: &Term| act.parts().0 == "take" && act.args().first() == Some(&it);
        let carries = |act: &Term| {
            matches!(act.args(), [first, Term::Atom(_), ..] if *first == it) || act.parts().0 == "drop"
        };
        if steps.iter().any(|step| is_such(step, &carries))
            && !self.steps.iter().chain(&steps).any(|step| is_such(step, &takes))
            && !self.cx.believes("fixed", [self.example])
        {
            steps.insert(0, Step::Act(vec![Term::new("take", [it])]));
        }
        steps
    }

    /// What the teacher has just been seen to do, as something to do to any such `Thing`.
    pub fn watch(&self, event: &Event) -> Option<Vec<Step>> {
        let idle = ["speech", "emote", "voiced", "inspection", "movement", "question", "request", "plea"];
        if event.ids().is_empty() || idle.iter().any(|class| event.is(class)) {
            return None;
        }
        // The fewest arguments, since where a thing was taken from is no part of taking it.
        let wordings = self.cx.definitions.action(&event.act)?.wordings.iter();
        let shown = wordings.filter(|wording| {
            wording.params().all(|param| event.args.get(param).is_some_and(|arg| arg.as_text().is_none()))
        });
        let wording = shown.min_by_key(|wording| {
            let misses_it = wording.params().all(|param| event.args[param].as_atom() != Some(self.example));
            (misses_it, wording.params().count())
        })?;
        let mut args = vec![None; event.args.len()];
        for param in wording.params() {
            args[param] = Some(event.args[param].clone());
        }
        Some(self.steps(Errand::Act(act_term(&event.act, &args))))
    }

    /// The errand as something to do to any such `Thing`, after going to whatever else it needs.
    fn steps(&self, errand: Errand) -> Vec<Step> {
        let act = match errand {
            Errand::Go(to) => return vec![Step::Go { to: Term::Atom(to), covered: 0 }],
            Errand::Act(act) => act,
        };
        let is_placed = |arg: &&Term| {
            arg.as_atom().is_some_and(|id| id != self.example && self.cx.facts().value("in", id).is_some())
        };
        let approach = act.args().iter().find(is_placed).map(|to| Step::Go { to: to.clone(), covered: 0 });
        let args = act
            .args()
            .iter()
            .map(|arg| if arg.as_atom() == Some(self.example) { Term::var("Thing") } else { arg.clone() });
        approach.into_iter().chain([Step::Act(vec![Term::new(act.parts().0, args)])]).collect()
    }

    fn listener(&self) -> Listener<'_, '_> {
        Listener { cx: self.cx, example: Some(self.example), speaker: self.teacher, listener: self.cx.me }
    }

    fn colour(&self, word: &str) -> Option<Term> {
        let is_seen = !self.cx.facts().with_second("colour", 2, &Term::atom(word)).is_empty();
        (is_seen || self.cx.definitions.colours.iter().any(|colour| colour == word)).then(|| Term::atom(word))
    }

    /// A colour, a class, or both, as goals about `subject`.
    fn kind(&self, subject: &Term, phrase: &[String]) -> Option<Vec<Term>> {
        let goal = |name: &str, value: Term| Term::new(name, [subject.clone(), value]);
        if let Some(class) = self.listener().class(phrase) {
            return Some(vec![goal("type", class)]);
        }
        let (first, rest) = phrase.split_first()?;
        let colour = goal("colour", self.colour(first)?);
        Some(if rest.is_empty() {
            vec![colour]
        } else {
            vec![goal("type", self.listener().class(rest)?), colour]
        })
    }

    /// "It is a plant and it is not in the shed", or "the fern is yellow and on a red table".
    fn reasons(&self, said: &str) -> Option<Vec<Term>> {
        let mut goals = Vec::new();
        for Statement { subject, is_denied, complements } in statements(said)? {
            let is_example = |subject: &str| {
                self.listener().referent(&spoken_words(subject)).as_ref() == Some(self.example)
            };
            if !subject.as_deref().is_none_or(is_example) {
                return None;
            }
            let other = Term::var(format!("Y{}", self.reasons + goals.len() + 1));
            let each = complements.iter().map(|complement| self.reason(complement, &other));
            let mut each: Vec<Vec<Term>> = each.collect::<Option<_>>()?;
            let stated = match each.len() {
                1 => each.remove(0),
                _ => vec![Term::new(";", each.into_iter().map(Term::all))],
            };
            goals.extend(if is_denied { vec![Term::new("not", [Term::all(stated)])] } else { stated });
        }
        Some(goals)
    }

    /// One complement as goals about the example. `other` is the variable for what the example is in or on.
    fn reason(&self, complement: &Complement, other: &Term) -> Option<Vec<Term>> {
        let (it, phrase) = (Term::Var(IT), &complement.words);
        let relation = match complement.preposition {
            Some(Preposition::In) => "inside",
            Some(Preposition::On) => "above",
            None => {
                let feature = Name::from(phrase.join("_"));
                let is_seen = !self.cx.facts().all(&feature, 1).is_empty();
                return self
                    .kind(&it, phrase)
                    .or_else(|| is_seen.then(|| vec![Term::new(feature, [it.clone()])]));
            }
        };
        let related = |to: Term| vec![Term::new(relation, [it.clone(), to])];
        let any = || Some([related(other.clone()), self.kind(other, phrase)?].concat());
        let that = || Some(related(Term::Atom(self.listener().referent(phrase)?)));
        if complement.is_definite { that().or_else(any) } else { any().or_else(that) }
    }
}
