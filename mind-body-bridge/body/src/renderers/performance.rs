//! The life of one performance, which ends once: by its driver, or else by the clock.
//!
//! Only its driver can make an attempt succeed.

use troupe_logic::Term;
use troupe_model::protocol::LinkId;
use troupe_model::render::{BridgeToRenderer, Perform};
use troupe_model::{Id, Position, Shown, Tick};

use super::{Renderer, Renderers, SyncState};
use crate::account::account;
use crate::perform::InstructionPlan;
use crate::scene::SceneContext;

/// How late a driver may be, and how much longer each `progress` gives it.
const GRACE_MS: u64 = 2000;

/// The most that `progress` can add.
const MOST_OVERTIME_MS: u64 = 60_000;

/// Finding a way may take far longer than walking it.
const ATTEMPT_FACTOR: u64 = 3;
const LEAST_ATTEMPT_MS: u64 = 10_000;

/// How many of a driver's past performances are known by their ids.
const REMEMBERED: usize = 256;

#[derive(Clone)]
pub(super) struct Performance {
    position: Position,
    /// Without its instructions, which differ from renderer to renderer.
    perform: Perform,
    plan: InstructionPlan,
    began: u64,
    /// When it is over or, while it has a driver, overdue.
    ends: u64,
    driver: Option<LinkId>,
    /// Whether a body waits to be told that it has ended.
    pub holds_body: bool,
}

#[derive(Clone)]
pub(crate) enum Release {
    /// Its driver has finished it.
    Confirmed,
    /// It has ended without a word from its driver.
    Unconfirmed,
    Failed {
        reason: String,
        goal: Id,
    },
}

impl Performance {
    pub(super) fn told_to(&self, link: LinkId, renderer: &Renderer, now: u64) -> BridgeToRenderer {
        let duration_ms = self.perform.duration_ms;
        let reads_mind = renderer.hello.reads_mind_of(&self.perform.character);
        BridgeToRenderer::Perform(Box::new(Perform {
            instructions: self.plan.cut_for(|name| renderer.can(name), reads_mind, duration_ms),
            elapsed_ms: now.saturating_sub(self.began).min(duration_ms.into()) as u32,
            drive: self.driver == Some(link),
            ..self.perform.clone()
        }))
    }

    fn natural_end(&self) -> u64 {
        self.began + u64::from(self.perform.duration_ms)
    }
}

impl Renderers {
    pub(super) fn begin(&mut self, view: SceneContext<'_>, shown: &Shown, is_ours: bool, now: u64) {
        let event = &shown.event;
        let mut perform = Perform { trace: event.trace.clone(), ..account(view, event) };
        let actor =
            event.actor.as_ref().and_then(|actor| Some((actor, self.entities.get(actor)?.bearing.clone()?)));
        let actor = actor.filter(|_| event.is_story() || perform.attempt);
        // A player has no body on any bridge, so nothing has timed their act.
        let story_ms = actor.as_ref().map_or(0, |(actor, bearing)| match view.is_a(actor, "player") {
            true => view.body(actor).1.duration_ms(
                view.definitions,
                &Term::new(&event.act, event.args.clone()),
                &bearing.mood,
            ),
            false => shown.duration_ms,
        });
        let Some((actor, bearing)) = actor.filter(|_| story_ms > 0 || perform.attempt) else {
            if event.is_story() {
                self.tell_all(BridgeToRenderer::Perform(Box::new(perform)));
            }
            return;
        };
        self.fail_unconfirmed(actor);
        self.abort(actor);
        let tick_ms = if self.tick_ms == 0 { Tick::MS } else { self.tick_ms.into() };
        let duration = u64::from(story_ms) * tick_ms / Tick::MS;
        perform.duration_ms = duration.try_into().unwrap_or(u32::MAX);
        let driver = if perform.attempt { self.attempter_of(actor) } else { self.driver_of(actor) };
        let driver = driver.filter(|_| is_ours);
        if is_ours && perform.attempt && driver.is_none() {
            return;
        }
        let allowed = match driver {
            Some(_) if perform.attempt => (duration * ATTEMPT_FACTOR).max(LEAST_ATTEMPT_MS),
            Some(_) => duration + GRACE_MS,
            None => duration,
        };
        let performance = Performance {
            position: event.position,
            plan: view.body(actor).1.plan(view.definitions, event, &bearing),
            began: now,
            ends: now + allowed,
            driver,
            holds_body: driver.is_some(),
            perform,
        };
        let current = self.links.iter().filter(|(_, renderer)| renderer.sync == SyncState::Current);
        self.output
            .messages
            .extend(current.map(|(link, renderer)| (*link, performance.told_to(*link, renderer, now))));
        self.ends.insert((performance.ends, actor.clone()));
        self.performances.insert(actor.clone(), performance);
    }

    /// Whether the body will be released when the performance of the event at `position` ends.
    pub fn holds(&self, character: &Id, position: Position) -> bool {
        self.performances
            .get(character)
            .is_some_and(|performance| performance.holds_body && performance.position == position)
    }

    /// Cancels what it is doing, for a body that has already moved on.
    pub fn abort(&mut self, character: &Id) {
        if let Some(performance) = self.close(character, false) {
            self.tell_all(BridgeToRenderer::Cancel { id: performance.perform.id, reason: "interrupted" });
        }
    }

    fn close(&mut self, character: &Id, by_driver: bool) -> Option<Performance> {
        self.dismiss_driver(character, by_driver);
        let performance = self.performances.remove(character)?;
        self.ends.remove(&(performance.ends, character.clone()));
        Some(performance)
    }

    fn dismiss_driver(&mut self, character: &Id, has_finished: bool) {
        let Some(performance) = self.performances.get_mut(character) else { return };
        if let Some(driver) = performance.driver.take().and_then(|link| self.links.get_mut(&link)) {
            driver.drove.truncate(REMEMBERED - 1);
            driver.drove.push_front((performance.perform.id.clone(), has_finished));
        }
    }

    fn reschedule(&mut self, character: &Id, ends: impl FnOnce(&Performance) -> u64) {
        let Some(performance) = self.performances.get_mut(character) else { return };
        self.ends.remove(&(performance.ends, character.clone()));
        performance.ends = ends(performance);
        self.ends.insert((performance.ends, character.clone()));
    }

    /// The character whose performance `link` drives under this id. If there is none, it is told why.
    fn driven(&mut self, link: LinkId, id: &str) -> Option<Id> {
        let current = self.performances.iter().find(|(_, performance)| performance.perform.id == id);
        let past = self.links.get(&link)?.drove.iter().find(|(past, _)| past == id);
        let (code, why) = match (current, past) {
            (Some((character, performance)), _) if performance.driver == Some(link) => {
                return Some(character.clone());
            }
            (_, Some((_, true))) => ("duplicate", "you have already finished this performance"),
            (_, Some((_, false))) => {
                ("late", "this performance was cancelled, or the clock has taken it over")
            }
            (Some(_), None) => ("not_driver", "you do not drive this performance"),
            (None, None) => ("unknown", "no performance with this id is under way"),
        };
        self.tell(link, BridgeToRenderer::warning(code, why, id));
        None
    }

    pub(super) fn extend(&mut self, link: LinkId, id: &str, now: u64) {
        if let Some(character) = self.driven(link, id) {
            self.reschedule(&character, |performance| {
                (now + GRACE_MS).min(performance.natural_end() + MOST_OVERTIME_MS).max(performance.ends)
            });
        }
    }

    pub(super) fn finish(&mut self, link: LinkId, id: &str, failure: Option<String>) {
        let Some(character) = self.driven(link, id) else { return };
        let Some(performance) = self.close(&character, true) else { return };
        let release = match failure {
            Some(reason) if performance.perform.attempt => {
                self.tell_all(BridgeToRenderer::Cancel { id: id.into(), reason: "failed" });
                Release::Failed { reason, goal: performance.plan.goal().unwrap_or(&character).clone() }
            }
            Some(_) => {
                let why = "only an attempt can fail; this act has already happened, and is taken as finished";
                self.tell(link, BridgeToRenderer::warning("late", why, id));
                Release::Confirmed
            }
            None => Release::Confirmed,
        };
        self.output.releases.push((character, performance.position, release));
    }

    pub(super) fn give_up(&mut self, link: LinkId, id: &str, now: u64) {
        if let Some(character) = Some(id).filter(|id| !id.is_empty()).and_then(|id| self.driven(link, id))
            && !self.fail_unconfirmed(&character)
        {
            self.hand_to_clock(&character, now);
        }
    }

    /// Ends the character's performance as a failure, if it is an attempt that waits for its driver.
    fn fail_unconfirmed(&mut self, character: &Id) -> bool {
        let is_open = |performance: &Performance| performance.perform.attempt && performance.holds_body;
        if !self.performances.get(character).is_some_and(is_open) {
            return false;
        }
        if let Some(performance) = self.close(character, false) {
            self.tell_all(BridgeToRenderer::Cancel { id: performance.perform.id, reason: "failed" });
            self.output.releases.push((character.clone(), performance.position, Release::Unconfirmed));
        }
        true
    }

    fn hand_to_clock(&mut self, character: &Id, now: u64) {
        self.dismiss_driver(character, false);
        self.reschedule(character, |performance| performance.natural_end().max(now));
    }

    /// A driver's attempts fail, the clock takes over all else that it was doing, and what it sensed is no longer known.
    pub(super) fn relieve(&mut self, link: LinkId, now: u64) {
        let driven = self.performances.iter().filter(|(_, performance)| performance.driver == Some(link));
        for (character, id) in driven
            .map(|(character, performance)| (character.clone(), performance.perform.id.clone()))
            .collect::<Vec<_>>()
        {
            if !self.fail_unconfirmed(&character) {
                self.tell(link, BridgeToRenderer::Cancel { id, reason: "timeout" });
                self.hand_to_clock(&character, now);
            }
        }
        self.senses
            .values_mut()
            .filter(|(driver, _)| *driver == link)
            .for_each(|(_, senses)| senses.lose(now, |_, _| true));
    }

    pub(super) fn expire(&mut self, now: u64) {
        while let Some((_, character)) = self.ends.first().filter(|(ends, _)| *ends <= now).cloned() {
            let overdue = self
                .performances
                .get(&character)
                .and_then(|performance| Some((performance.driver?, performance.perform.id.clone())));
            if let Some((link, id)) = overdue {
                let why = "you did not finish this in time, so you drive only attempts for 30 s, or until you report";
                self.tell(link, BridgeToRenderer::warning("timeout", why, &id));
                self.links.entry(link).and_modify(|renderer| renderer.hung_at = Some(now));
                self.relieve(link, now);
            } else if let Some(performance) =
                self.close(&character, false).filter(|performance| performance.holds_body)
            {
                self.output.releases.push((character, performance.position, Release::Unconfirmed));
            }
        }
    }
}
