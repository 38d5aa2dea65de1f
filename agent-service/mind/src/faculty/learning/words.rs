//! Makes what it can of a player's teaching, which has words and deeds and no payload.

use troupe_logic::{Name, Term};
use troupe_model::text::plain_words;
use troupe_model::{Event, Id, Part, Step, Wording};

use crate::cycle::Context;
use crate::faculty::common::commands::{Deed, Listener, act_of, bare};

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
        match self.listener().commands(said) {
            Ok(commands) => Instruction::Task(
                self.with_taking(commands.into_iter().flat_map(|command| self.steps(command.deed)).collect()),
            ),
            Err(Some(name)) => Instruction::Unknown(name),
            _ => Instruction::Unclear,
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
        let slots = |wording: &Wording| -> Vec<usize> {
            wording
                .0
                .iter()
                .filter_map(|part| if let Part::Slot(param) = part { Some(*param) } else { None })
                .collect()
        };
        // The fewest arguments, since where a thing was taken from is no part of taking it.
        let wordings = self.cx.definitions.action(&event.act)?.wordings.iter().map(slots);
        let shown = wordings.filter(|slots| {
            slots.iter().all(|param| event.args.get(*param).is_some_and(|arg| arg.as_text().is_none()))
        });
        let misses_it =
            |slots: &Vec<usize>| slots.iter().all(|param| event.args[*param].as_atom() != Some(self.example));
        let slots = shown.min_by_key(|slots| (misses_it(slots), slots.len()))?;
        let args = slots.into_iter().map(|param| (param, event.args[param].clone())).collect();
        Some(self.steps(Deed::Act(act_of(&event.act, args))))
    }

    /// The deed as something to do to any such `Thing`, after going to whatever else it needs.
    fn steps(&self, deed: Deed) -> Vec<Step> {
        let act = match deed {
            Deed::Go(to) => return vec![Step::Go { to: Term::Atom(to), covered: 0 }],
            Deed::Act(act) => act,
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
        const COMMON: &str = "red orange yellow green cyan blue purple pink brown black white grey gray";
        let is_seen = !self.cx.facts().with_second("colour", 2, &Term::atom(word)).is_empty();
        (is_seen || COMMON.split(' ').any(|colour| colour == word)).then(|| Term::atom(word))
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
        let said = format!(" {} ", said.to_lowercase().replace(['’'], "'").replace(',', " and "));
        let said = said
            .replace(" it's ", " it is ")
            .replace(" its ", " it is ")
            .replace(" isn't ", " is not ")
            .replace(" are ", " is ");
        let mut goals = Vec::new();
        for (index, clause) in
            said.split(" and ").map(plain_words).filter(|words| !words.is_empty()).enumerate()
        {
            let rest = match clause.iter().position(|word| word == "is") {
                Some(at)
                    if self.listener().named(&bare(&clause[..at].join(" "))).as_ref()
                        == Some(self.example) =>
                {
                    &clause[at + 1..]
                }
                None if index > 0 => &clause[..],
                _ => return None,
            };
            let other = Term::var(format!("Y{}", self.reasons + goals.len() + 1));
            match rest {
                [not, rest @ ..] if not == "not" => {
                    goals.push(Term::new("not", [Term::all(self.reason(rest, other)?)]))
                }
                _ => goals.extend(self.reason(rest, other)?),
            }
        }
        Some(goals).filter(|goals| !goals.is_empty())
    }

    fn reason(&self, said: &[String], other: Term) -> Option<Vec<Term>> {
        if said.iter().any(|word| word == "or") {
            let either =
                said.split(|word| word == "or").map(|one| self.reason(one, other.clone()).map(Term::all));
            return Some(vec![Term::new(";", either.collect::<Option<Vec<_>>>()?)]);
        }
        let (it, (first, rest)) = (Term::Var(IT), said.split_first()?);
        let relation = match first.as_str() {
            "in" | "inside" => "inside",
            "on" | "above" => "above",
            _ => {
                let phrase = bare(&said.join(" "));
                let feature = Name::from(phrase.join("_"));
                let is_seen = !self.cx.facts().all(&feature, 1).is_empty();
                return self
                    .kind(&it, &phrase)
                    .or_else(|| is_seen.then(|| vec![Term::new(feature, [it.clone()])]));
            }
        };
        let phrase = bare(&rest.join(" "));
        let any = || {
            Some(
                [vec![Term::new(relation, [it.clone(), other.clone()])], self.kind(&other, &phrase)?]
                    .concat(),
            )
        };
        let that =
            || Some(vec![Term::new(relation, [it.clone(), Term::Atom(self.listener().named(&phrase)?)])]);
        if rest.first().is_some_and(|word| word == "the") { that().or_else(any) } else { any().or_else(that) }
    }
}
