//! The lies that a character's file allows it.
//!
//! A lie is worded by the same classes as a truth, and has the same meaning. Only the speaker's note marks it.

use troupe_language::Tense;
use troupe_logic::Term;
use troupe_model::Id;

use super::keys::Lie;
use super::reply::{Replier, Reply};
use crate::memory::episodes::{Episode, Source, did};

/// A deed of its own with no more merit than this is one to hide.
const SHAMEFUL: i8 = -30;

/// It blames only somebody for whom it has no more liking than this.
const SCAPEGOAT: i32 = -15;

/// How much it matters to be told that somebody did not do a thing, and where something is.
const DENIAL_IMPORTANCE: u8 = 55;
const TIP_IMPORTANCE: u8 = 12;

impl Replier<'_, '_> {
    fn may(&self, lie: Lie) -> bool {
        self.keys().lies.contains(&lie) && !self.is_candid()
    }

    /// Whether `episode` is a deed of its own that it would lie about. It does not try that on a witness, or once it
    /// has been called a liar for it.
    pub fn hides(&self, episode: &Episode) -> bool {
        let is_shameful = episode.merit <= SHAMEFUL || episode.is_secret;
        let is_exposed = |other: &Episode| {
            other.claim.parts() == ("lied", &[self.cx.me.into(), episode.act().clone()][..])
        };
        let is_caught =
            || episode.shared.contains(self.who) || self.cx.episodes.recalled(self.cx.now).any(is_exposed);
        (self.may(Lie::Hide) || self.may(Lie::Blame))
            && episode.is_deed()
            && episode.actor() == self.cx.me
            && is_shameful
            && !is_caught()
    }

    /// The lie that hides `deed`: that somebody else did it, or else that the character did not.
    pub fn cover(&self, deed: &Episode) -> Option<Reply> {
        self.hides(deed).then_some(())?;
        let why = Term::new("hide", [deed.act().clone()]);
        let blamed = self.scapegoat(deed).and_then(|other| {
            let tale = Episode { claim: did(other, deed.act().clone()), is_secret: false, ..deed.clone() };
            Some(self.stating(&tale, "corrected", &self.clause(&tale)?))
        });
        Some(blamed.or_else(|| self.refute(deed))?.lying(why))
    }

    /// Denies being the actor of `deed`. It says nothing of when or where, which would give a liar away.
    pub fn refute(&self, deed: &Episode) -> Option<Reply> {
        let denial = Episode::new(deed.claim.clone(), Source::WorkedOut, self.cx.now, DENIAL_IMPORTANCE);
        let denial = Episode { is_denied: true, ..denial };
        Some(self.stating(&denial, "refuting", &self.clause(&denial)?))
    }

    /// Whom it dislikes most of those who are not here, and had no part in `deed`.
    fn scapegoat(&self, deed: &Episode) -> Option<&Id> {
        let cx = self.cx;
        let known = cx.bonds.iter().map(|(who, _)| who).chain(cx.persona.toward.keys());
        let absent = known
            .filter(|who| *who != self.who && !self.sees(who) && !deed.act().args().contains(&(*who).into()));
        let (liking, who) = absent.map(|who| (cx.regard(who).liking, who)).min()?;
        (self.may(Lie::Blame) && liking <= SCAPEGOAT).then_some(who)
    }

    /// Says where it last knew `id` to be, which the listener may then act on.
    pub fn tipping(&self, id: &Id, holder: &Id, clause: &str) -> Reply {
        let claim = Term::new("in", [id.into(), holder.into()]);
        self.stating(
            &Episode::new(claim, Source::WorkedOut, self.cx.now, TIP_IMPORTANCE),
            "seen_last",
            clause,
        )
    }

    /// Sends the listener to the wrong place for a thing that the character means to use itself.
    pub fn mislead(&self, id: &Id) -> Option<Reply> {
        let cx = self.cx;
        let is_wanted = self.outlook.steps.iter().any(|act| self.involves(act, id));
        let is_contested = is_wanted && cx.is_a(id, "thing") && !self.sees(id) && self.relation() != "friend";
        let real = cx.beliefs.place_of(id).filter(|_| is_contested && self.may(Lie::Win))?;
        let places = cx.facts().all("called", 2).iter().filter_map(|called| called.subject());
        let wrong = places
            .into_iter()
            .find(|place| cx.is_a(place, "place") && *place != real && !self.sees(place))?;
        let clause = self.subject(id).clause(&format!("be {}", self.at(wrong)), Tense::Past, false);
        Some(self.tipping(id, wrong, &clause).lying(Term::new("win", [id.into()])))
    }
}
