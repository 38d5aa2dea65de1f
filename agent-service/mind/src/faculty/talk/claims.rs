//! Holds claims against what a character believes: to say whether they are so, who or what makes them so, and why.

use troupe_language::{Meaning, Party, Tense, indefinite, listed};
use troupe_logic::{Name, Term};
use troupe_model::{Id, MoodPurpose, Seed};

use super::naming::{is_gap, part, turned};
use super::reply::{Replier, Reply};

/// The most people or things that it lists.
const MOST_LISTED: usize = 6;

impl Replier<'_, '_> {
    fn is_me(&self, term: &Term) -> bool {
        term.as_atom() == Some(self.cx.me)
    }

    /// Whether `words` are a class or somebody's role, and so need an article.
    fn is_kind(&self, words: &str) -> bool {
        let name = Name::from(words.replace(' ', "_"));
        self.cx.definitions.theory.ontology.has(&name)
            || self.cx.facts().subjects("role", &name).next().is_some()
    }

    /// A claim other than `does` as a clause. `None` if it is about something that the character does not know of.
    pub fn worded(&self, claim: &Term, is_denied: bool) -> Option<String> {
        let (name, [subject, object]) = claim.parts() else { return None };
        let phrase = match (name, object) {
            ("is", Term::Text(words)) if self.is_kind(words) => format!("be {}", indefinite(words)),
            ("is", Term::Text(words)) if let Some((feeling, whom)) = self.aimed_feeling(words) => {
                format!("be {} {}", turned(&feeling), self.name(&whom))
            }
            ("is", Term::Text(words)) => format!("be {}", turned(words)),
            ("in", Term::Atom(holder)) => self.party(object).map(|_| format!("be {}", self.at(holder)))?,
            ("has", _) => format!("have {}", self.party(object)?.object()),
            ("likes" | "trusts" | "wants" | "knows", _) => {
                format!("{} {}", name.trim_end_matches('s'), self.party(object)?.object())
            }
            _ => return None,
        };
        Some(self.party(subject)?.clause(&phrase, Tense::Present, is_denied))
    }

    /// Whether `claim` is so, if the character can tell.
    fn truth(&self, claim: &Term) -> Option<bool> {
        let cx = self.cx;
        let is_within = |id: &Id, holder: &Id| {
            let is_in = cx.beliefs.holders(id).any(|outer| outer == holder);
            (self.sees(id)
                || (self.sees(holder) && cx.is_a(holder, "place") && cx.is_a(id, "person"))
                || holder == cx.me)
                .then_some(is_in)
        };
        match claim.parts() {
            ("in", [Term::Atom(id), Term::Atom(holder)]) | ("has", [Term::Atom(holder), Term::Atom(id)]) => {
                is_within(id, holder)
            }
            ("is", [subject, Term::Text(words)])
                if self.is_me(subject)
                    && let Some(feeling) = self.feeling_named(words) =>
            {
                self.feels_as_said(feeling, words)
            }
            ("is", [Term::Atom(id), Term::Text(words)]) if self.sees(id) => self.has_property(id, words),
            ("does", [actor, act, tense]) if *tense == Term::atom("past") => {
                self.recall(actor, act).filter(|episode| episode.is_seen()).map(|_| true)
            }
            _ => None,
        }
    }

    /// Whether something in view is `words`: a class, a colour, a role, or a predicate of the world's.
    fn has_property(&self, id: &Id, words: &str) -> Option<bool> {
        let (cx, name) = (self.cx, Name::from(words.replace(' ', "_")));
        let is_openable = cx.is_a(id, "openable");
        match name.as_str() {
            "closed" | "shut" if is_openable => Some(!cx.believes("open", [id])),
            "unlocked" if is_openable => Some(!cx.believes("locked", [id])),
            "open" | "locked" if is_openable => Some(cx.believes(&name, [id])),
            _ if cx.believes("role", [id, &name]) || cx.believes(&name, [id]) => Some(true),
            _ if cx.definitions.theory.ontology.has(&name) => Some(cx.is_a(id, &name)),
            _ if cx.definitions.colours.contains(&name) => {
                cx.facts().value("colour", id).map(|own| *own == (&name).into())
            }
            _ => None,
        }
    }

    /// What the listener has said of themselves that fits `claim`, the latest first. What the character
    /// can see to be false is left out.
    fn confided<'c>(&'c self, claim: &'c Term) -> impl Iterator<Item = (&'c Term, bool)> {
        let told =
            self.exchange.told.iter().rev().filter_map(|told| Some((told.content.as_ref()?, told.is_denied)));
        told.filter(move |(told, is_denied)| {
            told.parts().0 == claim.parts().0
                && self.truth(told) != Some(*is_denied)
                && told.args().iter().zip(claim.args()).all(|(told, asked)| is_gap(asked) || told == asked)
        })
    }

    pub fn whether(&self, claim: &Term, is_denied: bool) -> Reply {
        // "Did you lose?" has a gap for the winner, and does not ask who that was.
        let names_party = matches!(claim.parts(), ("does", [_, act, _]) if self.is_automatic(act) && !act.args().iter().all(is_gap));
        if claim.args().iter().any(is_gap) && !names_party {
            return self.fill_gap(claim, false);
        }
        let verdict = |is_so: bool| {
            let (intent, class, bare) =
                if is_so { ("yes", "affirmed", "plain_yes") } else { ("no", "denied", "plain_no") };
            match self.worded(claim, !is_so) {
                Some(clause) => self.say(intent, class).with("Hint", &clause).claiming(claim.clone(), !is_so),
                None => self.say(intent, bare),
            }
        };
        if let Some((_, is_denied)) = self.confided(claim).next() {
            return verdict(!is_denied);
        }
        let words = claim.args().get(1).and_then(|object| match object.parts() {
            _ if let Term::Atom(word) | Term::Text(word) = object => Some(word),
            (_, args) => args.last()?.as_text(),
        });
        let life = || self.life_named(words?, false);
        match claim.parts() {
            ("does", [actor, act, tense]) => self.whether_done(actor, act, tense.parts().0),
            ("likes", [subject, object]) if self.is_me(subject) => match self.taste(object) {
                // "Do you hate eels?" and "Don't you like eels?" both deny the liking.
                Some(true) if is_denied && let Some(clause) = self.worded(claim, false) => {
                    self.say("no", "denied").with("Hint", &clause).claiming(claim.clone(), false)
                }
                Some(is_liked) if !is_denied => verdict(is_liked),
                _ => self.opinion(object),
            },
            ("trusts", [subject, Term::Atom(id)]) if self.is_me(subject) && self.cx.is_a(id, "person") => {
                self.trust(id)
            }
            ("knows", [subject, Term::Atom(id)])
                if self.is_me(subject) && id != self.cx.me && self.cx.is_a(id, "person") =>
            {
                self.acquaintance(id)
            }
            ("knows", [subject, object]) if self.is_me(subject) => self.about(object, false),
            ("is", [subject, Term::Text(words)])
                if self.is_me(subject)
                    && let Some(cause) = self.resented(words) =>
            {
                let reason = self.because(Meaning::TELL, "grudge", cause);
                reason.into_iter().fold(verdict(true), Reply::and)
            }
            ("wants", [subject, _]) if self.is_me(subject) => {
                life().unwrap_or_else(|| self.intentions(subject))
            }
            _ if let Some(is_so) = self.truth(claim) => verdict(is_so),
            _ if let Some(heard) = self.heard(claim) => heard,
            // "Is there any chance of rain?" does not ask where anything is.
            ("in", [noun, _]) if noun.parts().0 == "unknown" => self
                .life_of_place(noun)
                .or_else(|| self.in_like_words(noun))
                .unwrap_or_else(|| self.not_known()),
            ("in", [id, _]) | ("has", [_, id @ Term::Atom(_)]) => self.whereabouts(id),
            ("has", [subject, _]) if self.is_me(subject) => {
                let written = words.and_then(|words| self.life_about(words, false));
                written
                    .or_else(|| self.in_like_words(claim))
                    .unwrap_or_else(|| self.say("no", "none_with_me"))
            }
            ("is", [subject, Term::Text(words)])
                if self.is_me(subject)
                    && let Some(feeling) = self.feeling_named(words) =>
            {
                let (clause, claim) = self.feeling_clause(feeling);
                self.tell("stated", &clause).claiming(claim, false).and(self.why_feeling(Some(feeling)))
            }
            ("is", [subject, _]) if self.is_me(subject) => {
                let known = || self.known(&Term::new("unknown", [Term::text(words?)]), false);
                life()
                    .or_else(|| self.in_like_words(claim))
                    .or_else(known)
                    .unwrap_or_else(|| self.say("maybe", "not_for_me_to_say"))
            }
            ("is", [other, Term::Text(words)]) if self.feeling_named(words).is_some() => self.how_is(other),
            ("is", [Term::Atom(other), Term::Text(words)])
                if ["liar", "lying"].contains(&words.as_str())
                    && let Some(reply) = self.lie_of(other).and_then(|lie| self.dated(lie, "affirmed")) =>
            {
                reply
            }
            _ if let Some(reply) = self.in_like_words(claim) => reply,
            (_, [subject, _]) => self.life_of(subject),
            _ => self.not_known(),
        }
    }

    /// What it has been told or given for `claim` or against it, with what it believes first.
    fn heard(&self, claim: &Term) -> Option<Reply> {
        let all = self.cx.episodes.recalled(self.cx.now).filter(|one| one.claims(claim) && !one.is_lie());
        let episode = all.min_by_key(|one| !one.is_believed())?;
        // It may have no name for somebody whom it has never seen.
        let class = if episode.is_believed() && !episode.is_denied { "told_so" } else { "told_otherwise" };
        let unnamed =
            || self.guarded(episode).or_else(|| episode.teller().map(|_| self.stating(episode, class, "")));
        self.dated(episode, "stated").or_else(unnamed)
    }

    fn whether_done(&self, actor: &Term, act: &Term, tense: &str) -> Reply {
        match tense {
            "can" | "must" if actor.as_atom() == Some(self.who) => self.say("maybe", "try_it"),
            "can" if self.is_me(actor) => self.ability(act),
            "future" | "must" => self.intentions(actor),
            _ => match (self.recall(actor, act), self.recall_alike(act)) {
                (Some(episode), _) => self.dated(episode, "affirmed"),
                _ if tense == "present" => Some(self.doing(actor)),
                (_, Some(other)) => self.dated(other, "corrected"),
                _ => self.rumour(actor, act).and_then(|rumour| self.dated(rumour, "stated")),
            }
            .or_else(|| self.nearest(actor, act))
            .unwrap_or_else(|| {
                self.say("maybe", if self.is_me(actor) { "not_recalled" } else { "not_witnessed" })
            }),
        }
    }

    /// Answers "who" or "what".
    pub fn fill_gap(&self, claim: &Term, is_denied: bool) -> Reply {
        let cx = self.cx;
        let within =
            |holder: &Id| Vec::from_iter(cx.facts().subjects("in", holder).filter(|id| self.sees(id)));
        let names = |ids: Vec<&Id>| {
            let mut names: Vec<String> = ids.into_iter().map(|id| self.name(id)).collect();
            names.dedup();
            names.truncate(MOST_LISTED);
            (!names.is_empty()).then(|| listed(&names, "and"))
        };
        match claim.parts() {
            ("likes", [subject, _]) if self.is_me(subject) => {
                self.own_life(if is_denied { "dislikes" } else { "likes" })
            }
            ("likes" | "wants" | "is" | "has", [subject, _]) if subject.as_atom() == Some(self.who) => {
                let told = self.confided(claim).filter(|(_, was_denied)| *was_denied == is_denied);
                let clauses: Vec<String> =
                    told.filter_map(|(told, _)| self.worded(told, is_denied)).take(3).collect();
                match names(within(self.who)).filter(|_| claim.parts().0 == "has" && !is_denied) {
                    Some(held) => self.tell(
                        "stated",
                        &Party::Listener.clause(&format!("have {held}"), Tense::Present, false),
                    ),
                    None if clauses.is_empty() => self.say("maybe", "never_told"),
                    None => self.tell("recalled", &listed(&clauses, "and")).about(self.who),
                }
            }
            _ if is_denied => self.not_known(),
            ("wants", [subject, _]) if !is_gap(subject) => self.intentions(subject),
            ("knows", [subject, _]) if self.is_me(subject) => self.topics(),
            ("has", [Term::Var(_), thing]) => self.whereabouts(thing),
            ("has", [Term::Atom(holder), _]) if self.sees(holder) => match names(within(holder)) {
                Some(held) => self
                    .tell(
                        "stated",
                        &self.subject(holder).clause(&format!("have {held}"), Tense::Present, false),
                    )
                    .about(holder),
                None => self.say("no", "empty_handed"),
            },
            ("in", [Term::Var(_), Term::Atom(holder)])
                if self.sees(holder) && !cx.holds("shut", [holder]) =>
            {
                let mut found = within(holder);
                found.retain(|id| *id != cx.me && *id != self.who && !cx.is_a(id, "spot"));
                found.sort_by_key(|id| !cx.is_a(id, "person"));
                match names(found) {
                    Some(found) => self.say(Meaning::TELL, "in_sight").with("Words", &found).about(holder),
                    None => self.say("no", "nothing_there"),
                }
            }
            ("does", [actor, act, tense]) => {
                match (self.recall(actor, act).or_else(|| self.rumour(actor, act)), tense.parts().0) {
                    (Some(episode), "past" | "present")
                        if let Some(told) = self.dated(episode, "recounted") =>
                    {
                        told
                    }
                    (_, "can" | "must") => self.topics(),
                    (_, "future") if self.is_me(actor) => self.intentions(actor),
                    (_, "past") => {
                        self.nearest(actor, act).unwrap_or_else(|| self.say("maybe", "not_witnessed"))
                    }
                    _ => self.not_known(),
                }
            }
            ("is", [Term::Var(_), Term::Text(role)]) => {
                let holder = cx.facts().subjects("role", &role.replace(' ', "_").into()).next();
                holder.and_then(|id| self.role(&id.into())).unwrap_or_else(|| self.not_known())
            }
            _ => self.not_known(),
        }
    }

    pub fn why(&self, claim: &Term, is_denied: bool) -> Reply {
        let own = claim.args().first().is_some_and(|subject| self.is_me(subject));
        match claim.parts() {
            ("is", [_, Term::Text(words)]) if own && let Some(feeling) = self.feeling_named(words) => {
                match is_denied {
                    false
                        if let Some(cause) = self
                            .resented(words)
                            .and_then(|cause| self.because(Meaning::TELL, "caused_by", cause)) =>
                    {
                        cause
                    }
                    false
                        if let Some((_, whom)) = self.aimed_feeling(words)
                            && self.feels(feeling) =>
                    {
                        self.blame(feeling, &whom).unwrap_or_else(|| self.whether(claim, false))
                    }
                    false => self.why_feeling(Some(feeling)),
                    true if self.feels(feeling) => {
                        let (clause, claim) = self.feeling_clause(feeling);
                        self.tell("corrected", &clause).claiming(claim, false)
                    }
                    true => self.why_feeling(None),
                }
            }
            ("does", [_, act, tense]) if own && is_denied && *tense != Term::atom("past") => {
                self.objection(act).unwrap_or_else(|| self.say("yes", "only_ask"))
            }
            ("does", [actor, act, tense])
                if own && *tense == Term::atom("past") && self.recall(actor, act).is_none() =>
            {
                self.nearest(actor, act).unwrap_or_else(|| self.say("maybe", "not_recalled"))
            }
            ("does", [_, act, _]) if own && !is_denied && self.did_as_asked(act) => {
                self.say(Meaning::TELL, "as_asked")
            }
            ("does", [actor, act, tense])
                if !is_denied
                    && let Some(deed) = self.recall(actor, act)
                    && let Some(reply) = self
                        .guarded(deed)
                        .or_else(|| self.motive(deed))
                        .or((!own || *tense == Term::atom("past")).then(|| self.no_motive(deed))) =>
            {
                reply
            }
            ("does" | "in" | "wants", _) if own && !is_denied => self.purpose(),
            ("likes" | "trusts", [_, Term::Atom(other)]) if own && self.cx.is_a(other, "person") => {
                let is_disliked = self.cx.regard(other).liking < 0 || self.grievance(other).is_some();
                match claim.parts().0 {
                    _ if is_denied == is_disliked => self.grounds_for(other),
                    "trusts" => self.trust(other),
                    _ => self.regard(other),
                }
            }
            ("likes", [_, object]) if own => self.opinion(object),
            _ if let Some(clause) =
                self.worded(claim, !is_denied).filter(|_| self.truth(claim) == Some(is_denied)) =>
            {
                self.tell("corrected", &clause).claiming(claim.clone(), !is_denied)
            }
            _ => self.say("maybe", "reason_unknown"),
        }
    }

    /// Answers "how do I...?" with the command for it.
    pub fn how(&self, claim: &Term) -> Reply {
        let ("does", [_, act, _]) = claim.parts() else { return self.not_known() };
        match (act.parts(), self.phrase(act).filter(|_| self.knows_all_of(act))) {
            (("go_to", [goal]), _) => self.way_to(goal),
            (_, Some(phrase)) => {
                self.say(Meaning::TELL, "how_to").with("Words", &phrase).claiming(claim.clone(), false)
            }
            _ => self.not_known(),
        }
    }

    /// Hides a deed that it is accused of, or answers news that it has just been told and cannot check.
    fn to_news(&self, sentence: &Meaning, claim: &Term) -> Option<Reply> {
        if let ("does", [actor, act, _]) = claim.parts()
            && let Some(known) = self.recall(actor, act).filter(|known| known.teller() != Some(self.who))
        {
            return self.guarded(known);
        }
        let heard = self.as_heard(sentence).filter(|heard| heard.is_deed() || heard.actor() != self.who)?;
        let mut dice = Seed(self.line.seq).dice(self.cx.me);
        self.objection_to(heard).or_else(|| heard.is_deed().then(|| self.comment(heard, &mut dice))?)
    }

    /// Agrees with a statement, corrects it, or takes note of it.
    pub fn told(&self, sentence: &Meaning) -> Reply {
        let noted = |class| self.say("acknowledge", class);
        let Some(claim) = &sentence.content else { return noted("noted") };
        let is_own = claim.args().first().and_then(Term::as_atom) == Some(self.who);
        if let Some(reply) = self.to_news(sentence, claim) {
            return reply;
        }
        match (self.truth(claim), claim.parts()) {
            (Some(is_so), _) if is_so != sentence.is_denied => self.say("yes", "concurring"),
            (Some(_), ("does", [actor, act, _])) => self
                .recall(actor, act)
                .and_then(|episode| self.recount(episode, "corrected"))
                .unwrap_or_else(|| noted("noted")),
            (Some(is_so), _) if let Some(clause) = self.worded(claim, !is_so) => {
                self.say("no", "corrected").with("Hint", &clause).claiming(claim.clone(), !is_so)
            }
            (_, ("does", _)) => noted("noted"),
            (_, ("wants", _)) if is_own && sentence.is_denied => noted("not_wanted"),
            (_, ("is", [_, Term::Text(words)]))
                if is_own
                    && !sentence.is_denied
                    && let Some(feeling) = self.feeling_named(words) =>
            {
                let is_glad =
                    self.cx.definitions.mood_for.get(MoodPurpose::PLAN_JOY.id) == Some(&feeling.dimension);
                if is_glad && feeling.typical > 0 {
                    noted("glad_to_hear")
                } else {
                    self.say("sympathise", "sorry_to_hear")
                }
            }
            (_, ("likes", [_, object])) if is_own && let Some(Party::Other(name)) = self.party(object) => {
                noted(if sentence.is_denied { "dislike_noted" } else { "liking_noted" }).with("Thing", &name)
            }
            (_, ("likes" | "has" | "wants" | "is", _))
                if is_own && !sentence.is_denied && part(claim, &["pronoun"]).is_none() =>
            {
                noted("confided")
            }
            _ => {
                let subject = sentence
                    .about
                    .first()
                    .filter(|id| *id != self.who && *id != self.cx.me && !sentence.is_denied);
                let fact = subject.and_then(|subject| self.known(&subject.into(), true));
                fact.into_iter().fold(noted("noted"), Reply::and)
            }
        }
    }
}
