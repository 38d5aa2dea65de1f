//! Answers a piece of news by what the character knew before, and by whom it likes and believes.

use troupe_language::Meaning;
use troupe_logic::{Query, Term};
use troupe_model::{Dice, Id, Step};

use super::REBUKE;
use crate::cycle::appraisal::is_unforgettable;
use crate::cycle::wording::ground;
use crate::faculty::talk::{Replier, Reply};
use crate::memory::episodes::{Episode, Source};

/// From this much liking it takes somebody's part, and from as little it enjoys their disgrace.
const PARTIAL: i32 = 20;
/// From this much merit or lack of it, a deed is praised or blamed.
const WORTH_JUDGING: i8 = 8;
/// From this importance, news is a surprise.
const SURPRISING: u8 = 40;

/// The library's action for consoling somebody.
const COMFORT: &str = "comfort";

impl<'b> Replier<'_, 'b> {
    /// The reply to a line in a chat. `None` if it has nothing to say to that in particular.
    pub fn reaction(&self, meaning: &Meaning, seq: u64, dice: &mut Dice) -> Option<Reply> {
        let is_new = |episode: &Episode| episode.source == Source::Told(self.who.clone(), seq);
        let also = |name: &str| {
            meaning.also.iter().find(|other| other.content.iter().any(|claim| claim.parts().0 == name))
        };
        let Some(episode) = self.as_heard(meaning).filter(|_| meaning.report.is_some()) else {
            // An author's line may at least name somebody or something that it has news of.
            let is_named = |id: &&Id| *id != self.cx.me && *id != self.who;
            let news = self.best_news(|episode| {
                meaning.about.iter().filter(is_named).any(|id| self.concerns(episode, id))
            })?;
            return self.adding(news, "reminded");
        };
        self.objection_to(episode)
            .or_else(|| self.own_view(also("likes")?))
            .or_else(|| {
                also("habit")
                    .filter(|_| episode.is_habit())
                    .map(|_| self.remark("yes", "noticed_too", episode))
            })
            .or_else(|| self.besides(episode).filter(|_| dice.below(3) == 0))
            .or_else(
                || if is_new(episode) { self.comment(episode, dice) } else { self.known_already(episode) },
            )
    }

    /// Accepts a denial of what it has said, or stands by its word.
    pub fn retort(&self, denial: &Meaning) -> Option<Reply> {
        let heard = self.as_heard(denial)?;
        let told =
            self.cx.episodes.recalled(self.cx.now).find(|told| told.contradicts(heard) && !told.is_lie())?;
        let class = if heard.is_believed() { "put_right" } else { "standing_by" };
        match told.teller() {
            Some(teller) => Some(self.remark("maybe", class, told).with("Target", &self.name(teller))),
            None => self.objection_to(heard),
        }
    }

    /// The episode that `sentence` has left in its memory.
    pub fn as_heard(&self, sentence: &Meaning) -> Option<&'b Episode> {
        let claim = ground(sentence.content.as_ref()?);
        let mut recalled = self.cx.episodes.recalled(self.cx.now);
        recalled.find(|episode| {
            episode.claims(&claim) && episode.is_denied == sentence.is_denied && !episode.is_lie()
        })
    }

    /// A line of `class` about `episode`. `{Thing}` is its actor, `{Words}` what they did, and `{Target}` whom to.
    fn remark(&self, intent: &str, class: &str, episode: &Episode) -> Reply {
        let mut reply = self.say(intent, class).about(episode.actor());
        if self.cx.is_a(episode.actor(), "person") || self.deed_phrase(episode).is_some() {
            reply = reply.with("Thing", &self.name(episode.actor()));
        }
        if let Some(phrase) =
            self.deed_phrase(episode).filter(|_| !episode.is_denied && episode.claim.parts().0 != "said")
        {
            reply = reply.with("Words", &phrase).with("Hint", &troupe_language::continuous_phrase(&phrase));
        }
        let target = episode.target.as_ref().filter(|target| *target != self.cx.me && *target != self.who);
        target.iter().fold(reply, |reply, target| reply.with("Target", &self.name(target)))
    }

    /// A denial, an admission, a correction or a doubt, if `heard` calls for one.
    pub fn objection_to(&self, heard: &Episode) -> Option<Reply> {
        let cx = self.cx;
        if heard.actor() == cx.me && heard.is_deed() {
            return match heard.is_seen() {
                true if !self.is_open(heard) => self.guarded(heard),
                true if heard.merit < 0 => Some(self.remark("apologise", "owning_up", heard)),
                true => Some(self.remark("yes", "confirming", heard)),
                false if is_unforgettable(cx, heard) => self.refute(heard),
                false => Some(self.remark("maybe", "not_remembering", heard)),
            };
        }
        if let ("lied", [liar, act]) = heard.claim.parts()
            && liar.as_atom() == Some(cx.me)
        {
            let has_lied = cx.episodes.recalled(cx.now).any(|lie| lie.is_lie() && lie.act() == act);
            return Some(if has_lied {
                self.say("apologise", "confessing")
            } else {
                self.say("no", "protesting")
            });
        }
        if heard.actor() == cx.me && !heard.is_denied {
            return Some(match (heard.teller(), heard.merit < 0 || heard.is_secret) {
                (Some(_), _) => self.say("maybe", "news_to_me"),
                (None, true) => self.say("acknowledge", "found_out"),
                (None, false) => self.say("yes", "confirming_news"),
            });
        }
        if heard.is_believed() {
            return None;
        }
        if heard.is_deed() && heard.target.as_ref() == Some(cx.me) && is_unforgettable(cx, heard) {
            return Some(self.remark("no", "never_happened", heard));
        }
        let truth =
            cx.episodes.believed(cx.now).find(|other| other.contradicts(heard) && self.is_open(other));
        let corrected = truth.and_then(|truth| {
            let class =
                if truth.actor() == self.who && truth.is_seen() { "catching_out" } else { "contradicting" };
            Some(self.stating(truth, self.vouching(truth, class), &self.dated_clause(truth, true)?))
        });
        let is_of_third = heard.actor() != self.who && !heard.is_denied;
        corrected.or_else(|| {
            Some(self.remark("maybe", if is_of_third { "doubting" } else { "unconvinced" }, heard))
        })
    }

    /// Agrees or disagrees with what the speaker thinks of somebody, if it has a reason of its own.
    fn own_view(&self, opinion: &Meaning) -> Option<Reply> {
        let who = opinion.about.first()?;
        let cause =
            self.cx.bonds.with(who)?.cause(self.cx.now).filter(|cause| cause.teller() != Some(self.who))?;
        self.judge(who, cause)
    }

    /// What else it knows of the same person.
    fn besides(&self, heard: &Episode) -> Option<Reply> {
        let is_more = |other: &Episode| other.actor() == heard.actor() && other.claim != heard.claim;
        self.adding(self.best_news(is_more).filter(|_| heard.actor() != self.who)?, "adding")
    }

    fn adding(&self, news: &Episode, class: &str) -> Option<Reply> {
        match news.is_seen() && !news.is_secret {
            true => Some(self.stating(news, class, &self.dated_clause(news, false)?)),
            false => self.telling(news, false),
        }
    }

    fn known_already(&self, heard: &Episode) -> Option<Reply> {
        let reply = |class| self.remark("yes", class, heard);
        match &heard.source {
            _ if heard.actor() == self.who => Some(reply("knew_of_you")),
            _ if heard.target.as_ref() == Some(self.cx.me) && heard.merit < 0 => {
                Some(reply("still_smarting"))
            }
            _ if heard.is_habit() => self.generalise(heard, "as_usual"),
            Source::Told(teller, _) if teller != self.who => {
                Some(reply("heard_too").with("Target", &self.name(teller)))
            }
            Source::Seen(_) => Some(reply("saw_too")),
            _ => Some(reply("knew_too")),
        }
    }

    /// Sympathy, blame, praise, surprise or a question, for news that it believes and did not know.
    pub fn comment(&self, heard: &Episode, dice: &mut Dice) -> Option<Reply> {
        let (cx, actor) = (self.cx, heard.actor());
        let liking = cx.regard(actor).liking;
        let (intent, class) = match heard.merit {
            _ if heard.is_secret => ("acknowledge", "sworn"),
            _ if heard.is_denied => ("acknowledge", "put_right"),
            ..0 if heard.target.as_ref() == Some(self.who) => ("sympathise", "sympathising"),
            ..0 if actor == self.who => ("no", "reproving"),
            _ if actor == self.who && heard.is_deed() => ("acknowledge", "interested"),
            _ if actor == self.who => ("acknowledge", "enlightened"),
            _ if heard.is_habit() && dice.below(2) == 0 => return self.generalise(heard, "as_usual"),
            ..0 if liking >= PARTIAL => ("maybe", "defending"),
            ..0 if liking <= -PARTIAL => ("yes", "unsurprised"),
            _ if heard.is_deed() && heard.merit < 0 && dice.below(8) == 0 => {
                return Some(
                    self.remark("ask_why", "asking_why", heard).claiming(heard.claim.clone(), false),
                );
            }
            merit if merit <= -WORTH_JUDGING => ("acknowledge", "condemning"),
            WORTH_JUDGING.. => ("acknowledge", "approving"),
            _ if heard.importance >= SURPRISING => ("acknowledge", "surprised"),
            _ => ("acknowledge", "musing"),
        };
        Some(self.remark(intent, class, heard))
    }

    /// Tells the listener off for `deed`, and consoles `victim` if the world has a way to.
    pub fn rebuke(&self, deed: &Episode, victim: &Id) -> Reply {
        let can_comfort = self.cx.definitions.action(COMFORT).is_some_and(|action| action.params.len() == 1);
        let comfort = Step::If {
            when: Query::new(Term::new("together", [self.cx.me.into(), victim.into()])),
            then: vec![Step::Act(vec![Term::new(COMFORT, [victim.into()])])],
            otherwise: Vec::new(),
        };
        self.remark(REBUKE, "rebuking", deed).then(can_comfort.then_some(comfort))
    }
}
