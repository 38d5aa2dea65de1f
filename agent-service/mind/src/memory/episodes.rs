//! What a mind remembers: the acts that it did and saw, and the news that it was given or told.

use serde::{Deserialize, Serialize};
use troupe_language::{Report, indefinite};
use troupe_logic::Term;
use troupe_model::{Id, Mood, Tick, is_default};

/// Past this many, the faintest is forgotten.
const MAX_EPISODES: usize = 80;
/// The same for one person's acts, and for what one person has told, so that nobody can crowd out the rest.
const MAX_OF_ONE: usize = 20;
/// The most earlier occurrences that an episode cites, and the most people who are known to know of it.
const MAX_EARLIER: usize = 4;
pub(crate) const MAX_SHARED: usize = 24;

/// Repeats that are closer together than this are one occurrence.
const SPELL_TICKS: u64 = 300;
/// So many occurrences make a habit.
const HABIT: usize = 3;
/// An occurrence is no longer cited once the latest is this long after it: a week of the usual days.
const HABIT_TICKS: u64 = 12_600;

/// For this long an episode is harder to crowd out, by this much.
const FRESH_TICKS: u64 = 900;
const FRESH_STRENGTH: u32 = 15;

/// A claim is believed from this credence up. What was seen has [`CERTAIN`].
pub(crate) const BELIEVED: u8 = 40;
pub(crate) const CERTAIN: u8 = 100;

/// The actor of an event that happens by itself and names no person.
pub(crate) static NOBODY: Id = Id::fixed("nobody");

/// In the order in which they were learned. They change only on committed events, and fading is computed from ticks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Episodes(Vec<Episode>);

/// A claim, and how the mind came by it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Episode {
    /// As in a [`troupe_language::Meaning`], without variables. An act is `does(Actor, Act, past)`.
    pub claim: Term,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_denied: bool,
    pub source: Source,
    /// From 0 to [`CERTAIN`].
    pub credence: u8,
    /// When the mind came to know of it.
    pub learned: Tick,
    /// When and where it happened. If there is no place, neither is known, and the tick is when it was first told.
    pub tick: Tick,
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: Option<Id>,
    /// Whether it is from before this story. Its ticks are then when the character entered the story.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_old: bool,
    /// Whom it was done to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<Id>,
    /// From 0 to 100.
    pub importance: u8,
    /// From -100 for a cruel or shameful act, to 100 for a kind one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub merit: i8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_secret: bool,
    /// How it would move a typical character in this one's place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved: Mood,
    /// Whether it thwarted one of this character's goals.
    #[serde(default, skip_serializing_if = "is_default")]
    pub thwarted: bool,
    /// The source of the character's own act, if that was a duty or a plan.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motive: Option<Motive>,
    /// How often it was repeated within the same spell.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeats: u8,
    /// The earlier occurrences, the oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub earlier: Vec<(Tick, Source)>,
    /// Who is known to know of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared: Vec<Id>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// In the event with this `seq`.
    Seen(u64),
    /// By this person, in the event with this `seq`.
    Told(Id, u64),
    /// By the pack, or by the character's own file.
    Given,
    WorkedOut,
    /// It is the character's own lie, told for this reason.
    Lie(Term),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Motive {
    Duty,
    Plan,
}

/// What came of adding an episode.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Novelty {
    /// The mind knew of it already, or does not believe it.
    Nothing,
    /// It is newly believed. The number is how many repeats came just before it.
    Believed(u8),
}

impl Episode {
    /// Something that the mind is sure of, and whose time and place it does not know.
    pub fn new(claim: Term, source: Source, now: Tick, importance: u8) -> Self {
        Self {
            claim,
            is_denied: false,
            source,
            credence: CERTAIN,
            learned: now,
            tick: now,
            place: None,
            is_old: false,
            target: None,
            importance,
            merit: 0,
            is_secret: false,
            moved: Mood::new(),
            thwarted: false,
            motive: None,
            repeats: 0,
            earlier: Vec::new(),
            shared: Vec::new(),
        }
    }

    /// The same, with all that its teller says of it.
    pub fn reported(claim: Term, source: Source, now: Tick, report: &Report) -> Self {
        Self {
            tick: Tick(report.tick).min(now),
            place: report.place.clone(),
            target: report.target.clone(),
            merit: report.merit.clamp(-100, 100),
            is_secret: report.is_secret,
            ..Self::new(claim, source, now, report.importance.min(100))
        }
    }

    /// What a listener is told of it, besides its claim.
    pub fn report(&self) -> Report {
        Report {
            tick: self.tick.0,
            place: self.place.clone(),
            teller: self.teller().cloned(),
            target: self.target.clone(),
            importance: self.importance,
            merit: self.merit,
            is_secret: self.is_secret,
            names: Vec::new(),
        }
    }

    /// Who did it, or whom the claim is about.
    pub fn actor(&self) -> &Id {
        self.claim.args().first().and_then(Term::as_atom).unwrap_or(&NOBODY)
    }

    pub fn has_actor(&self) -> bool {
        *self.actor() != NOBODY
    }

    /// The act, without its words. For a claim that is no act, it is the claim.
    pub fn act(&self) -> &Term {
        match self.claim.parts() {
            ("does", [_, act, _]) => act,
            _ => &self.claim,
        }
    }

    pub fn is_deed(&self) -> bool {
        !self.is_denied && self.claim.parts().0 == "does"
    }

    /// Words are remembered as `say(Whom, Tone)`, where the tone is `rude`, `sorry` or `kind`.
    pub fn is_speech(&self) -> bool {
        self.act().parts().0 == "say"
    }

    /// Whether `claim`, as a sentence's meaning has it, is this one. A meaning leaves the article out of "is a thief".
    pub fn claims(&self, claim: &Term) -> bool {
        match (self.claim.parts(), claim.parts()) {
            (("is", [who, Term::Text(own)]), ("is", [same, Term::Text(kind)])) => {
                who == same && (own == kind || **own == *indefinite(kind))
            }
            _ => self.claim == *claim,
        }
    }

    pub fn is_believed(&self) -> bool {
        self.credence >= BELIEVED
    }

    pub fn is_seen(&self) -> bool {
        matches!(self.source, Source::Seen(_))
    }

    pub fn is_lie(&self) -> bool {
        matches!(self.source, Source::Lie(_))
    }

    pub fn is_occasion(&self) -> bool {
        self.claim.parts().0 == super::occasions::PLANNED
    }

    /// Whether it is news or an occasion that came with the character's lease.
    pub fn is_from_pack(&self) -> bool {
        self.source == Source::Given && !self.is_old
    }

    pub fn is_habit(&self) -> bool {
        self.is_deed() && self.earlier.len() + 1 >= HABIT
    }

    pub fn teller(&self) -> Option<&Id> {
        if let Source::Told(teller, _) = &self.source { Some(teller) } else { None }
    }

    /// Its importance, less what has faded. It counts from when the thing happened, so a rumour that goes round in a
    /// circle still dies. Somebody's passing by lasts for minutes, an errand for a day, and a blow for weeks.
    pub fn strength(&self, now: Tick) -> u32 {
        let importance = u64::from(self.importance);
        let lasts = (200 * importance + 2 * importance * importance) * (2 + self.earlier.len() as u64) / 2;
        match self.source {
            Source::Given => self.importance.into(),
            // However far off it is, an occasion must not fade before it is held.
            _ if self.is_occasion() => self.importance.into(),
            _ => (importance * lasts.saturating_sub(now.since(self.tick))).div_ceil(lasts.max(1)) as u32,
        }
    }

    /// Whether the mind still knows when and where it happened. Those go before the rest does.
    pub fn is_vivid(&self, now: Tick) -> bool {
        self.place.is_some() && 3 * self.strength(now) > self.importance.into()
    }

    pub fn share_with(&mut self, who: &Id) {
        if !self.shared.contains(who) {
            self.shared.drain(..self.shared.len().saturating_sub(MAX_SHARED - 1));
            self.shared.push(who.clone());
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        self.claim == other.claim && self.is_denied == other.is_denied && self.is_lie() == other.is_lie()
    }

    /// Whether the two cannot both be true.
    pub fn contradicts(&self, other: &Self) -> bool {
        // What has no date speaks of all that had happened by the time that it was told.
        let is_same_time = match (&self.place, &other.place) {
            (Some(_), Some(_)) => self.tick == other.tick,
            (Some(_), None) => self.tick <= other.tick,
            (None, Some(_)) => other.tick <= self.tick,
            (None, None) => true,
        };
        match (self.claim.parts(), other.claim.parts()) {
            _ if self.claim == other.claim => self.is_denied != other.is_denied && is_same_time,
            _ if self.is_denied || other.is_denied => false,
            (("in", [thing, _]), ("in", [same, _])) => thing == same,
            // Two people are named for one wrong. Anything else, such as arriving, two may well do at once.
            (("does", [_, act, _]), ("does", [_, same, _])) => {
                act == same
                    && self.merit < 0
                    && self.place.is_some()
                    && (self.tick, &self.place) == (other.tick, &other.place)
            }
            _ => false,
        }
    }

    /// Takes in another account of the same occurrence. The first teller who was believed stays the source, and
    /// hearing it again makes it no surer than its best teller does, so that a rumour cannot feed itself.
    fn confirm(&mut self, other: Self) -> Novelty {
        let is_convinced = !self.is_believed() && other.is_believed();
        // The actor of a wrong learns from others how it was taken, and that does not make them witnesses.
        if self.is_seen() && other.credence == 0 && other.merit < 0 {
            (self.importance, self.merit) =
                (self.importance.max(other.importance), self.merit.min(other.merit));
            return Novelty::Nothing;
        }
        other.shared.iter().for_each(|who| self.share_with(who));
        if is_convinced || (other.is_seen() && !self.is_seen()) {
            *self = Self { shared: std::mem::take(&mut self.shared), ..other };
        } else {
            self.credence = self.credence.max(other.credence);
        }
        if is_convinced { Novelty::Believed(0) } else { Novelty::Nothing }
    }

    /// Makes this a repeat of `old`.
    fn follow(&mut self, old: Self) {
        self.earlier = old.earlier;
        if self.tick.since(old.tick) < SPELL_TICKS && !old.is_old {
            self.repeats = old.repeats.saturating_add(1);
            self.importance = self.importance.max(old.importance);
            self.thwarted |= old.thwarted;
        } else if old.credence >= BELIEVED {
            self.earlier.drain(..self.earlier.len().saturating_sub(MAX_EARLIER - 1));
            self.earlier.push((old.tick, old.source));
        }
        self.earlier.retain(|(tick, _)| self.tick.since(*tick) <= HABIT_TICKS);
    }
}

impl Episodes {
    /// All that has not faded, with what is doubted and its own lies. The last to be learned comes first.
    pub fn recalled(&self, now: Tick) -> impl Iterator<Item = &Episode> + Clone {
        self.0.iter().rev().filter(move |episode| episode.strength(now) > 0)
    }

    pub fn believed(&self, now: Tick) -> impl Iterator<Item = &Episode> + Clone {
        self.recalled(now).filter(|episode| episode.is_believed())
    }

    /// The acts that it saw or believes in.
    pub fn deeds(&self, now: Tick) -> impl Iterator<Item = &Episode> + Clone {
        self.believed(now).filter(|episode| episode.is_deed())
    }

    /// The acts that it did or saw for itself.
    pub fn seen(&self, now: Tick) -> impl Iterator<Item = &Episode> + Clone {
        self.deeds(now).filter(|episode| episode.is_seen())
    }

    /// The believed claims that have this name, however faint. The last to be learned comes first.
    pub fn claiming<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Episode> {
        self.0
            .iter()
            .rev()
            .filter(move |one| one.claim.parts().0 == name && one.is_believed() && !one.is_denied)
    }

    pub fn forget(&mut self, is_such: impl Fn(&Episode) -> bool) {
        self.0.retain(|episode| !is_such(episode));
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Episode> {
        self.0.iter_mut()
    }

    /// Adds an episode, or merges it with one that has the same claim.
    pub fn add(&mut self, mut new: Episode, now: Tick) -> Novelty {
        if let Some(at) = self.0.iter().position(|old| old.is_same(&new)) {
            let old = &mut self.0[at];
            let is_dated = new.place.is_some() && old.place.is_some();
            let is_later = is_dated && (new.tick > old.tick || (new.is_seen() && old.is_seen()));
            let is_later = is_later || (old.is_old && new.place.is_some());
            if old.strength(now) == 0 {
                self.0.remove(at);
            } else if is_later && (new.is_believed() || !old.is_believed()) {
                new.follow(self.0.remove(at));
            } else if is_dated && new.tick != old.tick {
                return Novelty::Nothing;
            } else {
                return old.confirm(new);
            }
        }
        self.make_room(&new, now);
        let novelty = if new.is_believed() { Novelty::Believed(new.repeats) } else { Novelty::Nothing };
        self.0.push(new);
        novelty
    }

    fn make_room(&mut self, new: &Episode, now: Tick) {
        let origin = |episode: &'_ Episode| episode.teller().unwrap_or(episode.actor()).clone();
        let own = origin(new);
        let is_alike =
            |old: &Episode| old.source != Source::Given && *old.teller().unwrap_or(old.actor()) == own;
        let is_crowding = self.0.iter().filter(|old| is_alike(old)).count() >= MAX_OF_ONE;
        if !is_crowding && self.0.len() < MAX_EPISODES {
            return;
        }
        let hold = |old: &Episode| {
            let is_fresh = now.since(old.learned) < FRESH_TICKS;
            let strength = old.strength(now) * (100 + u32::from(old.credence)) / 200;
            strength + if is_fresh { FRESH_STRENGTH.min(2 * strength) } else { 0 }
        };
        let rivals = (0..self.0.len()).filter(|at| !is_crowding || is_alike(&self.0[*at]));
        let rivals = rivals.filter(|at| !self.0[*at].is_from_pack());
        if let Some(faintest) = rivals.min_by_key(|at| hold(&self.0[*at])) {
            self.0.remove(faintest);
        }
    }
}

/// The claim that `who` did `act`.
pub(crate) fn did(who: &Id, act: Term) -> Term {
    Term::new("does", [who.into(), act, Term::atom("past")])
}

#[cfg(test)]
mod tests {
    use troupe_model::Seed;

    use super::*;

    fn seen(who: &str, act: &str, tick: u64, importance: u8) -> Episode {
        let claim = did(&who.into(), Term::atom(act));
        Episode {
            place: Some("yard".into()),
            ..Episode::new(claim, Source::Seen(tick), Tick(tick), importance)
        }
    }

    #[test]
    fn a_flood_is_bounded_and_leaves_what_matters() {
        let (mut episodes, mut dice) = (Episodes::default(), Seed(7).dice("flood"));
        let blow = seen("bo", "kick", 0, 90);
        episodes.add(blow.clone(), Tick(0));
        for tick in 1..3000 {
            let trifle = seen(&format!("p{}", dice.below(40)), &format!("act{}", dice.below(50)), tick, 10);
            let shout =
                Episode::new(Term::Int(tick as i64), Source::Told("ada".into(), tick), Tick(tick), 100);
            for episode in [trifle, shout] {
                episodes.add(episode, Tick(tick));
            }
            assert!(episodes.0.len() <= MAX_EPISODES);
        }
        assert!(episodes.0.contains(&blow));
        assert_eq!(episodes.0.iter().filter(|episode| episode.teller().is_some()).count(), MAX_OF_ONE);
    }

    #[test]
    fn the_details_fade_before_the_deed_and_a_trifle_before_a_blow() {
        let (trifle, blow) = (seen("bo", "sweep", 0, 10), seen("bo", "kick", 0, 90));
        let state =
            |episode: &Episode, tick| (episode.strength(Tick(tick)) > 0, episode.is_vivid(Tick(tick)));
        assert_eq!(
            [0, 2000, 3000].map(|tick| state(&trifle, tick)),
            [(true, true), (true, false), (false, false)]
        );
        assert_eq!(state(&blow, 18_000), (true, true));
    }

    #[test]
    fn only_repeats_on_separate_occasions_make_a_habit() {
        let mut episodes = Episodes::default();
        for (tick, is_habit) in [(0, false), (5, false), (10, false), (900, false), (1800, true)] {
            episodes.add(seen("bo", "ring", tick, 20), Tick(tick));
            assert_eq!(episodes.0[0].is_habit(), is_habit, "at {tick}");
        }
        assert_eq!(episodes.0[0].earlier, [(Tick(10), Source::Seen(10)), (Tick(900), Source::Seen(900))]);
        for tick in [1800 + 5000, 1800 + 10_000, 1800 + 15_000] {
            episodes.add(seen("bo", "ring", tick, 90), Tick(tick));
        }
        assert_eq!(Vec::from_iter(episodes.0[0].earlier.iter().map(|(tick, _)| tick.0)), [6800, 11_800]);
    }

    #[test]
    fn two_people_cannot_have_done_one_wrong_but_may_arrive_together() {
        let both = |merit| ["bo", "kit"].map(|who| Episode { merit, ..seen(who, "act", 5, 50) });
        assert!(both(-50)[0].contradicts(&both(-50)[1]));
        assert!(!both(0)[0].contradicts(&both(0)[1]));
    }

    #[test]
    fn a_rumour_that_comes_round_again_keeps_its_teller_and_its_age() {
        let told = |teller: &str, now| Episode {
            source: Source::Told(teller.into(), now),
            learned: Tick(now),
            credence: 50,
            ..seen("bo", "ring", 0, 20)
        };
        let mut episodes = Episodes::default();
        assert_eq!(episodes.add(told("kit", 10), Tick(10)), Novelty::Believed(0));
        assert_eq!(episodes.add(told("wyn", 4000), Tick(4000)), Novelty::Nothing);
        assert_eq!(episodes.0, [told("kit", 10)]);
        assert_eq!(episodes.believed(Tick(5000)).count(), 0);
    }
}
