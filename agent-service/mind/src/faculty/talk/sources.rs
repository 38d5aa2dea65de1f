//! Answers questions about one episode: when and where it was, how the character knows, how often, and why.

use troupe_language::{Meaning, Tense, listed, spaced};
use troupe_logic::{Name, Term};
use troupe_model::Tick;

use super::reply::{Replier, Reply};
use crate::memory::episodes::{CERTAIN, Episode, Motive, Source};

/// The most occasions of a habit that it cites.
const MOST_CITED: usize = 3;

/// A wrong may account for what is done in return within this many ticks.
const REPRISAL_TICKS: u64 = 3600;

/// For this long a step of a plan is taken to have served the goal that the character has now.
const PLAN_TICKS: u64 = 200;

impl<'b> Replier<'_, 'b> {
    /// The episode that a question is about: its content, or else what the character has just said.
    fn in_question(&self, content: Option<&Term>) -> Option<&'b Episode> {
        match content.map(|content| (content, content.parts())) {
            Some((_, ("does", [actor, act, tense]))) => self
                .recall(actor, act)
                .or_else(|| self.rumour(actor, act))
                .filter(|_| *tense == Term::atom("past")),
            Some((noun, _)) => self.knowledge_of(noun).first().copied(),
            None => self.exchange.stated.iter().find_map(|(claim, is_denied)| {
                let mut recalled = self.cx.episodes.recalled(self.cx.now);
                recalled.find(|one| {
                    one.claim == *claim && one.is_denied == *is_denied && !(one.is_lie() && one.is_denied)
                })
            }),
        }
    }

    /// What it has been told of this deed, and doubts or has heard denied.
    pub fn rumour(&self, actor: &Term, act: &Term) -> Option<&'b Episode> {
        let mut told = self.cx.episodes.recalled(self.cx.now).filter(|episode| episode.teller().is_some());
        told.find(|episode| episode.claim.parts().0 == "does" && self.is_such(episode, actor, act))
    }

    /// When `tick` was, however faint the memory of what happened then.
    pub fn date(&self, tick: Tick) -> Option<String> {
        // What is given never fades.
        let moment = Episode::new(Term::TRUE, Source::Given, tick, CERTAIN);
        self.when_it_was(&Episode { place: Some(self.cx.me.clone()), ..moment })
    }

    pub fn when(&self, content: Option<&Term>) -> Reply {
        let episode = self.in_question(content.filter(|claim| claim.parts().0 == "does"));
        let episode = episode.filter(|_| content.is_none_or(|claim| claim.parts().0 == "does"));
        self.detail(episode, content.is_none(), |episode| self.when_it_was(episode))
    }

    pub fn scene(&self, content: Option<&Term>) -> Reply {
        let place = |episode: &Episode| {
            Some(self.at(episode.place.as_ref().filter(|_| episode.is_vivid(self.cx.now))?))
        };
        match self.in_question(content) {
            // "Where did Bo take the cart?" is answered by the deed itself.
            Some(episode) if content.is_some() && self.where_it_was(episode).is_none() => {
                self.dated(episode, "recounted").unwrap_or_else(|| self.not_known())
            }
            episode => self.detail(episode, content.is_none(), place),
        }
    }

    /// Gives the time or the place of `episode`: alone if it has just been told, and else with its clause.
    fn detail(
        &self,
        episode: Option<&Episode>,
        is_alone: bool,
        words: impl Fn(&Episode) -> Option<String>,
    ) -> Reply {
        let told = episode.and_then(|episode| {
            let (clause, is_told) = (self.clause(episode)?, episode.teller().is_some());
            self.guarded(episode).or(Some(match words(episode) {
                None if is_told && episode.place.is_none() => self.stating(episode, "detail_untold", &clause),
                None => self.say("maybe", "detail_forgotten"),
                Some(words) if is_alone => {
                    self.stating(episode, if is_told { "detail_heard" } else { "stated" }, &words)
                }
                Some(words) => {
                    self.stating(episode, self.vouching(episode, "recounted"), &format!("{clause} {words}"))
                }
            }))
        });
        told.unwrap_or_else(|| self.not_known())
    }

    /// How it knows. It names only its own teller.
    pub fn source(&self, content: Option<&Term>) -> Option<Reply> {
        let episode = self.in_question(content)?;
        let is_habit =
            content.is_none() && self.exchange.stated.iter().any(|(claim, _)| claim.parts().0 == "habit");
        let class = match &episode.source {
            _ if !self.is_open(episode) => return self.guarded(episode),
            _ if is_habit => return self.occasions(episode),
            Source::Seen(_)
                if episode.actor() == self.cx.me || episode.target.as_ref() == Some(self.cx.me) =>
            {
                "took_part"
            }
            Source::Seen(_) if episode.claim.parts().0 == "said" => "heard_it_said",
            Source::Seen(_) => "witnessed",
            Source::Told(teller, _) if teller == self.who => "told_by_you",
            Source::Told(..) => "told_by",
            Source::Given => "always_known",
            Source::WorkedOut | Source::Lie(_) => "worked_out",
        };
        Some(self.stating(episode, class, &self.clause(episode).unwrap_or_default()))
    }

    /// Cites the occurrences that make `habit` one: those that it saw, or else who told it of them.
    fn occasions(&self, habit: &Episode) -> Option<Reply> {
        // The place of an earlier occurrence is not remembered.
        let earlier = habit.earlier.iter().map(|(tick, source)| Episode {
            tick: *tick,
            source: source.clone(),
            place: None,
            ..habit.clone()
        });
        let all: Vec<Episode> = earlier.chain([habit.clone()]).collect();
        let all = &all[all.len().saturating_sub(MOST_CITED)..];
        let cite = |class, is_seen: bool, words: &dyn Fn(&Episode) -> Option<String>| {
            let cited: Vec<&Episode> = all.iter().filter(|one| one.is_seen() == is_seen).collect();
            let mut words: Vec<String> = cited.iter().filter_map(|one| words(one)).collect();
            words.dedup();
            let (latest, others) = cited.split_last().filter(|_| !words.is_empty())?;
            let reply =
                self.stating(latest, class, &self.clause(latest)?).with("Words", &listed(&words, "and"));
            Some(others.iter().fold(reply, |reply, one| reply.also(self.meaning_of(one))))
        };
        let seen = cite("occasions_seen", true, &|one| self.date(one.tick));
        let heard = cite("occasions_heard", false, &|one| one.teller().map(|teller| self.name(teller)));
        seen.into_iter().chain(heard).reduce(Reply::and)
    }

    /// What somebody usually does, or whether they usually do this.
    pub fn habit(&self, content: &Term) -> Reply {
        let cx = self.cx;
        if let ("does", [actor, act, _]) = content.parts() {
            let found = self.recall(actor, act).and_then(|episode| match episode.is_habit() {
                true => self.generalise(episode, "affirmed").or_else(|| self.guarded(episode)),
                false => self.dated(episode, "no_habit"),
            });
            return found.unwrap_or_else(|| self.say("maybe", "habit_unknown"));
        }
        let own = cx.episodes.deeds(cx.now).filter(|episode| content.as_atom() == Some(episode.actor()));
        let habits = self.foremost(own.filter(|episode| episode.is_habit() && self.is_notable(episode)));
        let found = habits.into_iter().find_map(|episode| self.generalise(episode, "stated"));
        found.or_else(|| self.role(content)).unwrap_or_else(|| self.say("maybe", "habits_unknown"))
    }

    /// Why somebody did what the character has just told of.
    pub fn motive_of_stated(&self) -> Option<Reply> {
        let deed = self.in_question(None).filter(|episode| episode.is_deed() && self.is_open(episode))?;
        Some(self.motive(deed).unwrap_or_else(|| self.no_motive(deed)))
    }

    /// What may account for `deed`: a wrong or a kindness that it repays, what its actor wants, a job, or a habit.
    pub fn motive(&self, deed: &Episode) -> Option<Reply> {
        let (cx, actor) = (self.cx, deed.actor());
        (deed.has_actor() && !self.is_automatic(deed.act())).then_some(())?;
        let is_repaid = |other: &&Episode| {
            deed.target.as_ref() == Some(other.actor())
                && other.target.as_ref() == Some(actor)
                && i32::from(other.merit) * i32::from(deed.merit) > 0
                && other.tick <= deed.tick
                && deed.tick.since(other.tick) < REPRISAL_TICKS
        };
        let is_wish = |other: &&Episode| match other.claim.parts() {
            ("wants", [_, Term::Atom(thing)]) => other.actor() == actor && self.involves(deed.act(), thing),
            _ => false,
        };
        let cause = cx.episodes.believed(cx.now).find(|other| is_repaid(other) || is_wish(other));
        let class = if actor == cx.me { "caused_by" } else { "motive_guessed" };
        if let Some(reply) = cause.and_then(|cause| self.because(Meaning::TELL, class, cause)) {
            return Some(reply);
        }
        let role = cx.facts().value("role", actor).and_then(Term::as_atom).filter(|_| deed.merit >= 0);
        match role {
            _ if actor == cx.me => self.own_motive(deed, role),
            _ if deed.is_habit() && deed.is_seen() => self.generalise(deed, "motive_habit"),
            Some(role) if cx.beliefs.whereabouts(actor) == deed.place.as_ref() => {
                let clause =
                    self.subject(actor).clause(&format!("be the {}", spaced(role)), Tense::Present, false);
                let claim = Term::new("is", [actor.into(), Term::text(spaced(role))]);
                Some(self.tell("motive_role", &clause).claiming(claim, false))
            }
            _ => None,
        }
    }

    /// Its role accounts only for what it did as a duty, and its goal only for a recent step of a plan.
    fn own_motive(&self, deed: &Episode, role: Option<&Name>) -> Option<Reply> {
        let is_recent = self.cx.now.since(deed.tick) < PLAN_TICKS;
        let reply = match (deed.motive?, &self.outlook.wants[..]) {
            (Motive::Duty, _) => self.say(Meaning::TELL, "for_role").with("Words", &spaced(role?)),
            (Motive::Plan, [want]) if is_recent => self.say(Meaning::TELL, "for_goal").with("Words", want),
            (Motive::Plan, _) => self.say(Meaning::TELL, "for_a_plan"),
        };
        Some(reply.about(self.cx.me))
    }

    pub fn no_motive(&self, deed: &Episode) -> Reply {
        if deed.actor() == self.cx.me && !self.is_automatic(deed.act()) {
            return self.say(Meaning::TELL, "own_reasons").about(self.cx.me);
        }
        match self.deed_phrase(deed).filter(|_| deed.actor() != self.who && !self.is_automatic(deed.act())) {
            Some(phrase) => {
                let reply = self.say("maybe", "motive_unknown").about(deed.actor());
                reply.with("Thing", &self.name(deed.actor())).with("Words", &phrase)
            }
            None => self.say("maybe", "reason_unknown"),
        }
    }
}
