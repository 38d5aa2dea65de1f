//! Where a character believes things and people to be, and the way there.

use troupe_language::{Meaning, Tense, listed, spaced};
use troupe_logic::{Query, Term};
use troupe_model::Id;

use super::keys::WAY_TO;
use super::reply::{Replier, Reply};
use crate::cycle::{navigation, routes};

impl<'b> Replier<'_, 'b> {
    pub fn sees(&self, id: &Id) -> bool {
        self.cx.beliefs.in_view().contains(id)
    }

    pub fn holder(&self, id: &Id) -> Option<&'b Id> {
        self.cx.facts().value("in", id)?.as_atom()
    }

    /// "In the shed", or "on the table".
    pub fn at(&self, holder: &Id) -> String {
        let (book, name) = (&self.cx.definitions.phrasebook, self.name(holder));
        let is_on =
            self.cx.is_a(holder, "surface") || self.cx.believes("preposition", [holder, &"on".into()]);
        if is_on { book.rule_on(&name) } else { book.rule_in(&name) }
    }

    pub fn whereabouts(&self, noun: &Term) -> Reply {
        let Some(id) = noun.as_atom() else {
            return match noun.parts() {
                ("of", [owner, _]) if owner.as_atom() == Some(self.cx.me) => self.about(noun, false),
                _ => self.life_of_place(noun).unwrap_or_else(|| self.say("maybe", "whereabouts_unknown")),
            };
        };
        if id == self.who || id == self.cx.me {
            return self.here();
        }
        let found = self
            .mislead(id)
            .or_else(|| self.located(id))
            .or_else(|| self.directions(id))
            .or_else(|| self.usually(id));
        found.or_else(|| self.life_of_place(noun)).unwrap_or_else(|| self.say("maybe", "whereabouts_unknown"))
    }

    /// The topic `way_to_NAME` of its life, for somewhere that it has no beliefs about.
    pub fn life_of_place(&self, noun: &Term) -> Option<Reply> {
        let name = noun.as_atom().or_else(|| noun.args().last()?.as_text())?;
        self.life_topic(&format!("{WAY_TO}{}", name.replace(' ', "_")), false)
    }

    /// The exits that it believes passable.
    pub fn exits(&self) -> Reply {
        let here = self.cx.beliefs.whereabouts(self.cx.me).map(Term::from);
        let exits = here.iter().flat_map(|here| self.cx.facts().with_first("exit", 3, here));
        let open = exits.filter(|exit| routes::step_through(self.cx, exit).is_some());
        let journeys = open.filter_map(|exit| self.phrase(&Term::new("go", [exit.args()[1].clone()])));
        match Vec::from_iter(journeys) {
            journeys if journeys.is_empty() => self.say("no", "no_way_out"),
            journeys => self.say(Meaning::TELL, "ways_out").with("Words", &listed(&journeys, "or")),
        }
    }

    /// Where it sees `id`, or last knew it to be.
    pub fn located(&self, id: &Id) -> Option<Reply> {
        let (cx, subject) = (self.cx, self.party(&id.into())?);
        if cx.is_a(id, "place") {
            return None;
        }
        let mut tips =
            cx.episodes.believed(cx.now).filter(|tip| tip.claim.parts().0 == "in" && !tip.is_denied);
        if let Some(tip) = tips.find(|tip| tip.actor() == id && !self.sees(id)) {
            return self.recount(tip, "stated");
        }
        let (is_seen, here) = (self.sees(id), cx.beliefs.whereabouts(cx.me)?);
        let holder = self.holder(id).or(Some(here).filter(|_| is_seen && id != here));
        let Some(holder) = holder.filter(|holder| is_seen || *holder != here) else {
            return self.departure(id);
        };
        let tense = if is_seen { Tense::Present } else { Tense::Past };
        let claim = Term::new("in", [id.into(), holder.into()]);
        let spot = navigation::spot_of(cx, id).filter(|spot| *spot != id);
        let clause = match () {
            () if cx.is_a(holder, "person") => {
                self.subject(holder).clause(&format!("have {}", subject.object()), tense, false)
            }
            () if holder != here => subject.clause(&format!("be {}", self.at(holder)), tense, false),
            () if let Some(spot) = spot => {
                let at = cx.facts().value("preposition", spot).map(|word| match word {
                    Term::Atom(word) | Term::Text(word) => spaced(word),
                    other => other.to_string(),
                });
                subject.clause(&format!("be {} {}", at?, self.name(spot)), tense, false)
            }
            () => {
                return Some(
                    self.tell("seen_here", &subject.clause("be", tense, false)).claiming(claim, false),
                );
            }
        };
        Some(if is_seen {
            self.tell("seen_now", &clause).claiming(claim, false)
        } else {
            self.tipping(id, holder, &clause)
        })
    }

    /// The act by which it saw somebody or something leave.
    fn departure(&self, id: &Id) -> Option<Reply> {
        let is_journey = |act: &Term| {
            self.cx
                .definitions
                .action(act.parts().0)
                .is_some_and(|action| action.classes.iter().any(|class| class == "movement"))
        };
        let mut journeys = self.cx.episodes.seen(self.cx.now).filter(|episode| is_journey(episode.act()));
        self.recount(journeys.find(|episode| self.concerns(episode, id))?, "recounted")
    }

    /// Where the world's rule `usually(Who, Place)` puts `id`.
    fn usually(&self, id: &Id) -> Option<Reply> {
        let query = Query::new(Term::new("usually", [id.into(), Term::var("Place")]));
        let proof = self.cx.prove(&query, &self.cx.bindings())?;
        let place = proof.get("Place")?.as_atom().filter(|place| !self.sees(place))?;
        let claim = Term::new("in", [id.into(), place.into()]);
        Some(self.say(Meaning::TELL, "usually").with("Spot", &self.name(place)).claiming(claim, false))
    }

    pub fn here(&self) -> Reply {
        let Some(place) = self.cx.beliefs.whereabouts(self.cx.me) else { return self.not_known() };
        let claim = Term::new("in", [self.who.into(), place.into()]);
        self.say(Meaning::TELL, "this_place").with("Spot", &self.name(place)).claiming(claim, false)
    }

    pub fn way_to(&self, noun: &Term) -> Reply {
        let Some(id) = noun.as_atom() else { return self.say("maybe", "way_unknown") };
        let place = self.cx.beliefs.place_of(id).unwrap_or(id);
        let reply = match (self.directions(place), self.located(id).or_else(|| self.usually(id))) {
            (Some(way), Some(found)) if !self.sees(id) => Some(found.and(way)),
            (way, found) => found.or(way),
        };
        reply.or_else(|| self.life_of_place(noun)).unwrap_or_else(|| self.say("maybe", "way_unknown"))
    }

    /// The exits that lead to `place`, if the first of them is passable.
    fn directions(&self, place: &Id) -> Option<Reply> {
        if self.cx.beliefs.whereabouts(self.cx.me) == Some(place) {
            return Some(self.here());
        }
        let route = routes::route_for(self.cx, self.who, place);
        routes::is_passable(self.cx, route.last()?).then_some(())?;
        let ways: Vec<String> = route.iter().rev().map(|exit| spaced(exit.args()[1].parts().0)).collect();
        let (first, rest) = ways.split_first()?;
        let reply = match rest {
            [] => self.say(Meaning::TELL, "way_near"),
            _ => self.say(Meaning::TELL, "way_far").with("Hint", &listed(rest, "and")),
        };
        let reply = reply.with("Words", first).with("Spot", &self.name(place)).about(place);
        Some(match route.iter().rev().find_map(|exit| routes::locked_against(self.cx, self.who, exit)) {
            Some(door) => reply.and(self.say(Meaning::TELL, "way_locked").with("Thing", &self.name(door))),
            None => reply,
        })
    }

    /// Why it believes what it does of where `noun` is.
    pub fn grounds(&self, noun: &Term) -> Reply {
        match noun.as_atom() {
            Some(id) if self.sees(id) => self.say(Meaning::TELL, "plain_to_see"),
            Some(id) if self.located(id).is_some() => self.say(Meaning::TELL, "from_memory"),
            Some(id) if self.directions(id).or_else(|| self.usually(id)).is_some() => {
                self.say(Meaning::TELL, "just_so")
            }
            _ => self.say("maybe", "not_seen"),
        }
    }
}
