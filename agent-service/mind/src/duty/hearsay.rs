//! Makes what it can of a player's teaching, which has words and deeds and no payload.

use troupe_logic::{Fact, Name, Term};
use troupe_model::text::plain_words;
use troupe_model::{Event, Id, Part, Slot, Step, Word, Wording, words};

use crate::Context;

/// The variable for the example, in a rule.
pub const IT: Name = Name::fixed("X");

const FILLERS: [&str; 10] = ["the", "a", "an", "some", "that", "first", "next", "then", "you", "and"];

pub enum Meaning {
    /// Goals about [`IT`].
    Reasons(Vec<Term>),
    Task(Vec<Step>),
    /// It has the form of a task, but these words name nothing that the pupil knows of.
    Unknown(String),
    Unclear,
}

pub struct Listener<'a, 'b> {
    pub cx: &'a Context<'b>,
    pub example: &'a Id,
    pub teacher: &'a Id,
    /// The sub-tasks so far.
    pub steps: &'a [Step],
    /// How many goals it has been told already, which keeps new variables apart from old ones.
    pub reasons: usize,
}

fn bare(phrase: &str) -> Vec<String> {
    plain_words(phrase).into_iter().filter(|word| !FILLERS.contains(&word.as_str())).collect()
}

impl Listener<'_, '_> {
    pub fn hear(&self, said: &str) -> Meaning {
        if let Some(goals) = self.reasons(said) {
            return Meaning::Reasons(goals);
        }
        let joined = said.to_lowercase().replace(',', " ").replace(" then ", " and ");
        let each =
            || joined.split(" and ").filter(|one| !bare(one).is_empty()).map(|one| self.task(one)).collect();
        match self.task(said).map(|steps| vec![steps]).or_else(|_| each()) {
            Ok(tasks) if !tasks.is_empty() => Meaning::Task(self.with_taking(tasks.concat())),
            Err(Some(name)) => Meaning::Unknown(name),
            _ => Meaning::Unclear,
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
        let wordings = self.cx.lore.action(&event.act)?.wordings.iter().map(slots);
        let shown = wordings.filter(|slots| {
            slots.iter().all(|param| event.args.get(*param).is_some_and(|arg| arg.as_text().is_none()))
        });
        let misses_it =
            |slots: &Vec<usize>| slots.iter().all(|param| event.args[*param].as_atom() != Some(self.example));
        let slots = shown.min_by_key(|slots| (misses_it(slots), slots.len()))?;
        Some(
            self.steps(
                &event.act,
                slots.into_iter().map(|param| (param, event.args[param].clone())).collect(),
            ),
        )
    }

    /// The act, after going to whatever else it needs.
    fn steps(&self, act: &Name, given: Vec<(usize, Term)>) -> Vec<Step> {
        let mut args = vec![Term::var("_"); given.iter().map(|(param, _)| param + 1).max().unwrap_or(0)];
        let mut steps = Vec::new();
        for (param, arg) in given {
            args[param] = match arg.as_atom() {
                Some(id) if id == self.example => Term::var("Thing"),
                Some(id) if steps.is_empty() && self.cx.facts().value("in", id).is_some() => {
                    steps.push(Step::Go { to: arg.clone(), covered: 0 });
                    arg
                }
                _ => arg,
            };
        }
        steps.push(Step::Act(vec![Term::new(act, args)]));
        steps
    }

    /// Whatever it knows of that `phrase` names best, the nearest first.
    fn named(&self, phrase: &[String]) -> Option<Id> {
        if let [word] = phrase
            && ["it", "them", "this", "one"].contains(&word.as_str())
        {
            return Some(self.example.clone());
        } else if phrase == ["me"] {
            return Some(self.teacher.clone());
        } else if self.class(phrase).is_some_and(|class| self.cx.is_a(self.example, class.parts().0)) {
            return Some(self.example.clone());
        }
        let exits = self.cx.facts().all("exit", 3).iter().filter_map(|exit| exit.args()[2].as_atom());
        let known = self.cx.facts().all("called", 2).iter().filter_map(Fact::subject).chain(exits);
        let fitting = known.filter_map(|id| {
            let names = [bare(&self.cx.beliefs.called(id)), bare(&id.replace('_', " "))];
            let fits = names.iter().filter(|name| phrase.iter().all(|word| name.contains(word)));
            Some((fits.map(Vec::len).min()?, id != self.example, !self.cx.beliefs.in_view.contains(id), id))
        });
        fitting.min().filter(|_| !phrase.is_empty()).map(|(.., id)| id.clone())
    }

    fn class(&self, phrase: &[String]) -> Option<Term> {
        let name = phrase.join("_");
        let class = [name.as_str(), name.trim_end_matches('s')]
            .into_iter()
            .find(|name| self.cx.lore.theory.ontology.has(name));
        class.map(Term::atom)
    }

    fn colour(&self, word: &str) -> Option<Term> {
        const COMMON: &str = "red orange yellow green cyan blue purple pink brown black white grey gray";
        let is_seen = !self.cx.facts().with_second("colour", 2, &Term::atom(word)).is_empty();
        (is_seen || COMMON.split(' ').any(|colour| colour == word)).then(|| Term::atom(word))
    }

    /// A colour, a class, or both, as goals about `subject`.
    fn kind(&self, subject: &Term, phrase: &[String]) -> Option<Vec<Term>> {
        let goal = |name: &str, value: Term| Term::new(name, [subject.clone(), value]);
        if let Some(class) = self.class(phrase) {
            return Some(vec![goal("type", class)]);
        }
        let (first, rest) = phrase.split_first()?;
        let colour = goal("colour", self.colour(first)?);
        Some(if rest.is_empty() { vec![colour] } else { vec![goal("type", self.class(rest)?), colour] })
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
                Some(at) if self.named(&bare(&clause[..at].join(" "))).as_ref() == Some(self.example) => {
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
        let that = || Some(vec![Term::new(relation, [it.clone(), Term::Atom(self.named(&phrase)?)])]);
        if rest.first().is_some_and(|word| word == "the") { that().or_else(any) } else { any().or_else(that) }
    }

    /// "Put it in the basket", "go north" or "go to the shed". The error is the words that name nothing,
    /// if that is all that is wrong.
    fn task(&self, said: &str) -> Result<Vec<Step>, Option<String>> {
        let typed = words(said);
        let start = typed.iter().position(|word| !FILLERS.contains(&word.text.as_str()) && word.text != ",");
        let typed = &typed[start.ok_or(None)?..];
        let phrase =
            |words: &[Word]| bare(&Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" "));
        let find = |words: &[Word]| {
            self.named(&phrase(words))
                .ok_or_else(|| Some(phrase(words).join(" ")).filter(|name| !name.is_empty()))
        };
        if let [go, rest @ ..] = typed
            && go.text == "go"
        {
            let to = match rest {
                [to, place @ ..] if to.text == "to" => Term::Atom(find(place)?),
                _ => self.beyond(&phrase(rest).join("_")).ok_or(None)?,
            };
            return Ok(vec![Step::Go { to, covered: 0 }]);
        }

        let mut readings = Vec::new();
        for action in &self.cx.lore.actions {
            for wording in action.wordings.iter().filter(|wording| wording.verb().is_some()) {
                for split in wording.splits(&action.params, typed) {
                    let args = split.into_iter().map(|(param, at)| {
                        let Slot::Thing(class) = &action.params[param].slot else { return Err(None) };
                        let id = Some(find(&typed[at])?).filter(|id| self.cx.is_a(id, class)).ok_or(None)?;
                        Ok((param, Term::Atom(id)))
                    });
                    let reading = args.collect::<Result<_, _>>().map(|args| self.steps(&action.act, args));
                    readings.push((wording.fixed_words(), reading));
                }
            }
        }
        let best = readings.into_iter().rev().max_by_key(|(fixed, reading)| (reading.is_ok(), *fixed));
        best.map_or(Err(None), |(_, reading)| reading)
    }

    /// Where the exit of that name leads, from here.
    fn beyond(&self, way: &str) -> Option<Term> {
        let mut exits =
            self.cx.facts().with_first("exit", 3, &self.cx.beliefs.place_of(self.cx.me)?.into()).iter();
        exits.find(|exit| exit.args()[1] == Term::atom(way)).map(|exit| exit.args()[2].clone())
    }
}
