//! Reads a clause as a claim: who or what, and what is said of them.

use troupe_logic::Term;

use super::Reader;
use super::acts::SUBJECT;
use super::meaning::has_part;
use super::nouns::{GAP, gap, without_determiners};
use super::pattern::{capture, capture_any};
use super::vocabulary::{BE, HAVE, is_auxiliary, is_in};
use crate::tense::{VerbForm, plain_form};

/// Verbs that state something other than an act, each with its claim and whether it denies that.
const STATIVE_VERBS: [(&str, &str, bool); 7] = [
    ("have|get|own|carry|hold", "has", false),
    ("like|love|enjoy|adore|fancy", "likes", false),
    ("hate|dislike|detest|loathe", "likes", true),
    ("trust", "trusts", false),
    ("distrust|mistrust", "trusts", true),
    ("want|need", "wants", false),
    ("know|meet|remember", "knows", false),
];

/// The most words in a subject.
const LONGEST_SUBJECT: usize = 5;

pub(super) struct Claim {
    pub content: Term,
    pub is_denied: bool,
}

pub(super) fn does(who: Term, act: Term, tense: &str) -> Term {
    let subject = Term::var(SUBJECT);
    // What happens by itself is the deed of the first person whom it names, so a loser is not its actor.
    let actor = if act.args().iter().skip(1).any(|arg| *arg == subject) { gap() } else { who.clone() };
    let act = act.replaced(&|part| (*part == subject).then(|| who.clone()));
    Term::new("does", [actor, act, Term::atom(tense)])
}

impl Reader<'_> {
    /// `words` may be in the order of a statement or of a question. With `has_gap`, an object is being asked for.
    pub(super) fn claim(&self, words: &[String], has_gap: bool) -> Option<Claim> {
        let (mut plain, mut is_denied) = (Vec::new(), false);
        for word in words {
            let affirmed = match word.as_str() {
                "not" | "never" | "no" | "hardly" => None,
                "nobody" | "nothing" => Some(GAP),
                _ => {
                    plain.push(word.clone());
                    continue;
                }
            };
            plain.extend(affirmed.map(String::from));
            is_denied = !is_denied;
        }
        let leading = plain.iter().take(1).take_while(|word| is_auxiliary(word)).count();
        let (before, rest) = plain.split_at(leading);
        let readings = (1..=rest.len().min(LONGEST_SUBJECT)).rev().filter_map(|length| {
            let (subject, rest) = rest.split_at(length);
            let after = rest.iter().take_while(|word| is_auxiliary(word)).count();
            let auxiliaries = [before, &rest[..after]].concat();
            let mut claim = match subject {
                [there] if there == "there" => self.existence(&rest[after..])?,
                _ => self.predicate(self.noun(subject, "person")?, &auxiliaries, &rest[after..], has_gap)?,
            };
            // Not hating is not liking.
            if claim.is_denied && is_denied {
                return None;
            }
            claim.is_denied |= is_denied;
            Some(claim)
        });
        readings.min_by_key(|claim| {
            claim.content.args().iter().position(|arg| has_part(arg, "unknown")).map(std::cmp::Reverse)
        })
    }

    /// What follows "there is".
    fn existence(&self, words: &[String]) -> Option<Claim> {
        let at =
            words.iter().position(|word| is_in("in|at|on|inside|here|around", word)).unwrap_or(words.len());
        let holder = match &words[at..] {
            [_, holder @ ..] if !holder.is_empty() => self.noun(holder, "place")?,
            _ => self.setting.place()?.into(),
        };
        Some(affirmed("in", self.noun(&words[..at], "thing")?, holder))
    }

    fn predicate(
        &self,
        subject: Term,
        auxiliaries: &[String],
        words: &[String],
        has_gap: bool,
    ) -> Option<Claim> {
        let last = auxiliaries.last().map_or("", String::as_str);
        let has = |class: &str| auxiliaries.iter().any(|word| is_in(class, word));
        let object = |words: &[String]| match words {
            [] if has_gap => Some(gap()),
            _ => self.noun(words, "thing").filter(|_| !has_gap),
        };
        let intended = capture_any(&["going|about to $", "plan|plans|intend|intends|mean|means to $"], words);
        let obliged = capture("to $", words).filter(|_| is_in(HAVE, last));
        let wished = capture_any(&["want|wants|need|needs|wish|wishes to $", "like|love to $"], words);
        let tense = |form| match () {
            () if has("will|shall") => "future",
            () if has("can|could|may|might") => "can",
            () if has("should|must") => "must",
            () if has("did|was|were") || (form == VerbForm::Past && !has("is|are|am")) => "past",
            () => "present",
        };
        for (verb_phrase, tense) in [(intended, "future"), (obliged, "must"), (wished, "future")] {
            if let Some((act, _)) = verb_phrase.and_then(|words| self.act(words, has_gap)) {
                return Some(Claim { content: does(subject, act, tense), is_denied: false });
            }
        }
        if capture("come|comes from $", words).is_some() {
            return self.complement(subject, &words[1..], has_gap);
        }
        let is_stative = |verb: &str| STATIVE_VERBS.iter().any(|(verbs, ..)| is_in(verbs, verb));
        let stative = words.first().and_then(|word| plain_form(word, is_stative));
        // "Got" is having, but other forms of "get" are an act. After "is", "like" is no verb.
        let stative = stative.filter(|(verb, form)| {
            (verb != "get" || words[0] == "got") && (!is_in(BE, last) || *form != VerbForm::Plain)
        });
        if let Some(((verb, _), object)) = stative.and_then(|stative| Some((stative, object(&words[1..])?))) {
            let (_, name, is_denied) = STATIVE_VERBS.iter().find(|(verbs, ..)| is_in(verbs, &verb))?;
            let name = if *name == "likes" && has("would") { "wants" } else { name };
            return Some(Claim { is_denied: *is_denied, ..affirmed(name, subject, object) });
        }
        if is_in(BE, last)
            && let Some((act, agent)) = self.passive(&subject, words)
        {
            return Some(Claim { content: does(agent, act, "past"), is_denied: false });
        }
        let state = capture("feel|feels|feeling|seem|seems|look|looks|sound|sounds like? $", words)
            .filter(|state| self.named(state, "thing").is_none() && state[0] != "at");
        let act = self
            .act(words, has_gap)
            .filter(|(_, form)| state.is_none() && (!is_in(BE, last) || *form == VerbForm::Continuous));
        // "Do you sing?" and "I drink tea" are about habits, and not about an act.
        let act = act.filter(|(act, form)| {
            tense(*form) != "present" || *form == VerbForm::Continuous || !self.is_last_resort(act)
        });
        match act {
            Some((act, form)) => Some(Claim { content: does(subject, act, tense(form)), is_denied: false }),
            None if is_in(BE, last) || state.is_some() => {
                self.complement(subject, state.unwrap_or(words), has_gap)
            }
            None if is_in(HAVE, last) => Some(affirmed("has", subject, object(words)?)),
            None => None,
        }
    }

    /// The act and its doer in "taken by Bo", of which `subject` is the object.
    fn passive(&self, subject: &Term, words: &[String]) -> Option<(Term, Term)> {
        let by = words.iter().position(|word| word == "by")?;
        let (act, _) = self
            .act(&words[..by], true)
            .filter(|(_, form)| matches!(form, VerbForm::Past | VerbForm::Plain))?;
        Some((
            act.replaced(&|part| (*part == gap()).then(|| subject.clone())),
            self.noun(&words[by + 1..], "person")?,
        ))
    }

    /// What follows "is".
    fn complement(&self, subject: Term, words: &[String], has_gap: bool) -> Option<Claim> {
        let holder = capture_any(&["over|down|up? in|at|on|inside $"], words)
            .or(Some(words).filter(|words| *words == ["here"]));
        if let Some(holder) = holder.and_then(|holder| self.noun(holder, "place")).filter(|_| !has_gap) {
            return Some(affirmed("in", subject, holder));
        }
        let state = without_determiners(capture("so|such|too|a bit|little? $", words).unwrap_or(words));
        (!has_gap && !state.is_empty() && subject != gap())
            .then(|| affirmed("is", subject, Term::text(state.join(" "))))
    }
}

fn affirmed(name: &str, subject: Term, object: Term) -> Claim {
    Claim { content: Term::new(name, [subject, object]), is_denied: false }
}
