//! What a character is doing and means to do, and what it remembers that fits a question.

use troupe_language::{Meaning, Part, Tense, listed, plain_words, spaced};
use troupe_logic::{Name, Term};
use troupe_model::Id;

use super::naming::{does, is_gap};
use super::reply::{Replier, Reply};
use crate::memory::episodes::Episode;

/// For this long after an act begins, its actor is still said to be doing it.
const DOING_TICKS: u64 = 8;

/// An act that matters less than this is a trifle, and one that has this much merit or blame is none.
const NOTABLE: u8 = 10;
pub(super) const TELLING_MERIT: u8 = 20;

/// The most steps of a plan in one answer.
const MOST_TOLD: usize = 3;

impl<'b> Replier<'_, 'b> {
    fn classes_of(&self, episode: &Episode) -> &'b [Name] {
        self.cx.definitions.action(episode.act().parts().0).map_or(&[], |action| &action.classes)
    }

    pub fn is_journey(&self, episode: &Episode) -> bool {
        self.classes_of(episode).iter().any(|class| class == "movement")
    }

    /// Whether `act` happens by itself, so that everybody whom it names has a part in it.
    pub fn is_automatic(&self, act: &Term) -> bool {
        self.cx.definitions.action(act.parts().0).is_some_and(|action| action.spoken_wordings().is_empty())
    }

    /// Whether it is a deed, and not just somebody's passing by, looking or talking.
    pub fn is_notable(&self, episode: &Episode) -> bool {
        let is_slight = episode.is_speech()
            || ["wait", "look"].contains(&episode.act().parts().0)
            || self.classes_of(episode).iter().any(|class| {
                ["emote", "inspection", "question", "request", "plea"].contains(&class.as_str())
            });
        let is_felt = episode.moved.iter().any(|(_, by)| by.abs() >= 30) && !episode.is_speech();
        episode.importance >= NOTABLE
            && (!is_slight || is_felt || episode.merit.unsigned_abs() >= TELLING_MERIT)
    }

    /// Whether `id` is among the arguments of `act`, or is named in its wording, as in "light oven".
    pub fn involves(&self, act: &Term, id: &Id) -> bool {
        let is_worded = || {
            let words = self.phrase(act).map(|phrase| plain_words(&phrase)).unwrap_or_default();
            words.iter().skip(1).any(|word| id == word.as_str())
        };
        act.args().contains(&id.into()) || is_worded()
    }

    pub fn concerns(&self, episode: &Episode, id: &Id) -> bool {
        episode.actor() == id || self.involves(episode.act(), id)
    }

    /// Whether `episode` is what was asked about: the same action, or one with the same verb, done to the same things.
    pub fn is_such(&self, episode: &Episode, actor: &Term, act: &Term) -> bool {
        let verbs = |act: &Term| {
            let wordings = self.cx.definitions.action(act.parts().0).into_iter().flat_map(|action| {
                action.spoken_wordings().iter().chain(action.recounts.iter().map(|recount| &recount.phrase))
            });
            Vec::from_iter(wordings.filter_map(|wording| match wording.0.first()? {
                Part::Word(verb) => Some(verb.clone()),
                Part::Param(_) => None,
            }))
        };
        let is_same_verb = match (act.parts().0, episode.act().parts().0) {
            ("go_to", _) => self.is_journey(episode),
            (asked, done) => {
                asked == done || verbs(act).first().is_some_and(|verb| verbs(episode.act()).contains(verb))
            }
        };
        let is_involved = |arg: &Term| {
            is_gap(arg)
                || episode.act().args().contains(arg)
                || arg.as_atom().is_some_and(|id| *id != *episode.actor() && self.concerns(episode, id))
        };
        // The winner is not the loser.
        let is_person = |arg: &Term| arg.as_atom().is_some_and(|id| self.cx.is_a(id, "person"));
        let is_swapped = act.parts().0 == episode.act().parts().0
            && act
                .args()
                .iter()
                .zip(episode.act().args())
                .any(|(asked, done)| is_person(asked) && asked != done);
        let is_involved = |arg: &Term| is_involved(arg) && !is_swapped;
        (is_gap(actor) || actor.as_atom() == Some(episode.actor()))
            && is_same_verb
            && act.args().iter().all(is_involved)
    }

    /// The latest episode of which `does(actor, act, _)` is true.
    pub fn recall(&self, actor: &Term, act: &Term) -> Option<&'b Episode> {
        self.cx.episodes.deeds(self.cx.now).find(|episode| self.is_such(episode, actor, act))
    }

    /// A deed that it saw and that may be what is meant, where `act` has a noun that the world has no word for:
    /// lighting the grate, for "who lit the fire?"
    pub fn nearest(&self, actor: &Term, act: &Term) -> Option<Reply> {
        let loose = act.replaced(&|part| (part.parts().0 == "unknown").then(|| Term::var("_")));
        let deed = self
            .recall(actor, &loose)
            .filter(|deed| loose != *act && deed.is_seen() && self.is_open(deed))?;
        self.dated(deed, "nearest_deed")
    }

    /// Answers "who did it first?"
    pub fn earliest(&self, claim: &Term) -> Reply {
        let ("does", [actor, act, _]) = claim.parts() else { return self.not_known() };
        let episode = self.cx.episodes.deeds(self.cx.now).filter(|episode| self.is_such(episode, actor, act));
        let episode =
            episode.min_by_key(|episode| episode.earlier.first().map_or(episode.tick, |(tick, _)| *tick));
        let told = episode.and_then(|episode| self.recount(episode, "earliest"));
        told.unwrap_or_else(|| self.say("maybe", "not_witnessed"))
    }

    /// The latest episode in which anybody did `act`, or else did it to the same things with other people.
    pub fn recall_alike(&self, act: &Term) -> Option<&'b Episode> {
        let anybody = Term::var("_");
        let is_person = |arg: &Term| arg.as_atom().is_some_and(|id| self.cx.is_a(id, "person"));
        self.recall(&anybody, act).or_else(|| {
            (self.is_automatic(act) || act.args().iter().any(|arg| !is_person(arg) && !is_gap(arg)))
                .then_some(())?;
            self.recall(&anybody, &act.replaced(&|part| is_person(part).then(|| anybody.clone())))
        })
    }

    pub fn doing(&self, who: &Term) -> Reply {
        let cx = self.cx;
        let Some(id) = who.as_atom() else { return self.not_known() };
        let is_theirs =
            |episode: &&Episode| episode.actor() == id && self.is_notable(episode) && self.is_open(episode);
        let lately = cx.episodes.seen(cx.now).find(is_theirs);
        let last = lately.filter(|episode| cx.now.since(episode.tick) <= DOING_TICKS && self.sees(id));
        if let Some((episode, clause)) =
            last.and_then(|last| Some((last, self.deed(id, last.act(), Tense::Continuous)?)))
        {
            return self.tell("stated", &clause).claiming(does(id, episode.act(), "present"), false);
        }
        let table = cx.facts().subjects("playing", id).next().filter(|_| self.sees(id));
        let game = table.and_then(|table| cx.facts().value("game", table)).or(cx.facts().value("plays", id));
        if let Some(game) = game.and_then(Term::as_atom).filter(|game| *game != "chat" && self.sees(id)) {
            let clause = self.subject(id).clause(&format!("play {}", spaced(game)), Tense::Continuous, false);
            return self.tell("stated", &clause).about(id);
        }
        if id != cx.me {
            let lately = lately.and_then(|episode| self.recount(episode, "seen_last"));
            return match self.sees(id) {
                true => self.located(id).unwrap_or_else(|| self.life_of(who)),
                false => lately.unwrap_or_else(|| self.not_known()),
            };
        }
        let job = cx.facts().with_first("busy_with", 3, who).first().and_then(|job| job.args()[1].as_atom());
        let next = self.outlook.steps.iter().find_map(|act| Some((act, self.phrase(act)?)));
        match (job, next, self.outlook.wants.first()) {
            (Some(thing), ..) => {
                self.say(Meaning::TELL, "seeing_to").with("Thing", &self.name(thing)).about(thing)
            }
            (_, Some((act, phrase)), _) => self
                .say(Meaning::TELL, "about_to")
                .with("Words", &phrase)
                .claiming(does(id, act, "future"), false),
            (.., Some(want)) => self.say(Meaning::TELL, "wanting").with("Words", want).about(id),
            _ if cx.holds("leads", [self.who, id]) || cx.believes("role", [id, &"companion".into()]) => {
                self.say(Meaning::TELL, "keeping_company").about(id)
            }
            _ if let Some(Term::Atom(role)) = cx.facts().value("role", id) => {
                self.say(Meaning::TELL, "at_post").with("Words", &spaced(role)).about(id)
            }
            _ => self.say(Meaning::TELL, "at_leisure").about(id),
        }
    }

    /// What `who` wants and plans. It knows that only of itself.
    pub fn intentions(&self, who: &Term) -> Reply {
        if who.as_atom() != Some(self.cx.me) {
            return self.life_of(who);
        }
        let want =
            self.outlook.wants.first().map(|want| self.say(Meaning::TELL, "wanting").with("Words", want));
        let steps = self.outlook.steps.iter().filter_map(|act| Some((act, self.phrase(act)?)));
        let (acts, phrases): (Vec<_>, Vec<_>) = steps.take(MOST_TOLD).unzip();
        let plan = acts.first().map(|act| {
            let reply = self.say(Meaning::TELL, "planning").with("Words", &listed(&phrases, "and"));
            reply.claiming(does(self.cx.me, act, "future"), false)
        });
        let told =
            want.into_iter().chain(plan).reduce(Reply::and).or_else(|| self.life_topic("wants", false));
        told.unwrap_or_else(|| self.say(Meaning::TELL, "no_plans").about(self.cx.me))
    }

    /// Why it is doing what it is.
    pub fn purpose(&self) -> Reply {
        let role = self.cx.facts().value("role", self.cx.me).and_then(Term::as_atom);
        let reply = match (self.outlook.wants.first(), role) {
            (Some(want), _) => self.say(Meaning::TELL, "for_goal").with("Words", want),
            (_, Some(role)) => self.say(Meaning::TELL, "for_role").with("Words", &spaced(role)),
            _ => self.say(Meaning::TELL, "for_nothing"),
        };
        reply.about(self.cx.me)
    }
}
