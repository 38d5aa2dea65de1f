//! What a mind might do, say and go to just now: a handful, for its director to choose from.

use std::sync::Arc;

use troupe_language::{capitalised, spaced};
use troupe_logic::{Name, Term};
use troupe_model::{Behaviour, Constraint, Demand, Id, Offer, Offers, Seed, Tick, digest};

use super::Mind;
use crate::cycle::Context;
use crate::cycle::cached;
use crate::cycle::choice;
use crate::cycle::navigation;

const MOST_DEEDS: usize = 6;
const MOST_REMARKS: usize = 4;
const MOST_SPOTS: usize = 6;
const MOST_EXITS: usize = 4;
const MOST_MANNERS: usize = 12;
const MOST_READINGS: usize = 8;

/// However little suits its mood, it offers this many of each kind if it can.
const FEWEST: usize = 2;

impl Mind {
    /// Asking changes nothing, so a story is the same whether or not anybody is looking.
    pub fn offers(&self, now: Tick) -> Offers {
        let cx = self.identity.context(&self.memory, now);
        let manners = cx.persona.manners.iter().take(MOST_MANNERS).map(|(name, manner)| Offer {
            direction: Demand::Act(name.clone()).to_string(),
            label: label(name),
            icon: manner.icon.clone().unwrap_or_default(),
        });
        let directed = cx.constraints.iter().map(|held| Constraint {
            text: held.demand().to_string(),
            is_own: false,
            until: held.lifetime_ends(cx.absences),
        });
        let intended = self.cycle.runs.iter().filter_map(|run| {
            let (name, until) = (run.interaction()?, run.interaction_ends(&cx));
            Some(Constraint { text: spaced(name), is_own: true, until })
        });
        let offers = Offers {
            mood: cx.mood.clone(),
            autonomy: cx.constraints.autonomy(cx.persona),
            manners: manners.collect(),
            constraints: directed.chain(intended).collect(),
            readings: readings(&cx),
            traits: self.faculties.iter().flat_map(|faculty| faculty.traits(&cx)).collect(),
            ..Offers::default()
        };
        match self.cycle.runs.iter().find_map(|run| run.state(&cx)).filter(|state| !state.offers.is_empty()) {
            Some(state) => {
                let deeds = state.offers.iter().flat_map(|class| members(&cx, class)).take(MOST_DEEDS);
                Offers { deeds: deeds.collect(), ..offers }
            }
            None => Offers {
                deeds: members(&cx, "reply")
                    .into_iter()
                    .chain(members(&cx, "deed"))
                    .take(MOST_DEEDS)
                    .collect(),
                remarks: members(&cx, "remark").into_iter().take(MOST_REMARKS).collect(),
                destinations: destinations(&cx),
                ..offers
            },
        }
    }
}

fn label(name: &str) -> String {
    capitalised(&spaced(name))
}

/// Those that it could do now, the best suited to its mood first.
fn members(cx: &Context<'_>, class: &str) -> Vec<Offer> {
    let (repertoire, alternatives) =
        (&cx.persona.repertoire, cached::likely_bindings(cx).collect::<Vec<_>>());
    let start = |behaviour: &Arc<Behaviour>| {
        alternatives.iter().find_map(|given| choice::possible(cx, behaviour, given))
    };
    let possible = repertoire.members(class).into_iter().filter_map(|name| {
        let behaviour = choice::best_by(cx, name, &mut Seed(0).dice(""), start)?.behaviour;
        let about = repertoire.about(name)?;
        let typical = if behaviour.name() == name.as_str() { &behaviour.mood } else { &about.mood };
        let offer = Offer {
            direction: Demand::Do(name.clone(), None).to_string(),
            label: about.label.clone().unwrap_or_else(|| label(name)),
            icon: about.icon.clone().unwrap_or_default(),
        };
        Some((choice::misfit(cx, typical), offer))
    });
    let mut possible: Vec<(i32, Offer)> = possible.collect();
    possible.sort_by_key(|(misfit, _)| *misfit);
    let suited =
        possible.into_iter().enumerate().filter(|(rank, (misfit, _))| *misfit == 0 || *rank < FEWEST);
    suited.map(|(_, (_, offer))| offer).collect()
}

fn destinations(cx: &Context<'_>) -> Vec<Offer> {
    let (here, reach) = (navigation::spot_of(cx, cx.me).map_or("", |spot| spot), navigation::range(cx) / 2);
    // The whim stays the same for as long as it stands still, so that the buttons do too.
    let whim = |spot: &Id| (digest(&[here.as_bytes(), spot.as_bytes()]) % 50) as i64;
    let mut spots: Vec<&Id> = navigation::spots(cx).collect();
    spots.sort_by_cached_key(|spot| {
        (
            navigation::distance_to(cx, spot).saturating_sub(reach),
            navigation::reluctance(cx, spot, reach) + whim(spot),
        )
    });
    let near = spots
        .into_iter()
        .enumerate()
        .filter(|(rank, spot)| navigation::distance_to(cx, spot) <= navigation::range(cx) || *rank < FEWEST);
    let place = cx.beliefs.whereabouts(cx.me).map_or(Term::TRUE, Term::from);
    let exits = cx.facts().with_first("way", 3, &place).iter().filter_map(|way| way.args()[2].as_atom());
    let all = near.map(|(_, spot)| spot).take(MOST_SPOTS).chain(exits.take(MOST_EXITS));
    let offers = all.map(|id| Offer {
        direction: Demand::Go(id.clone(), id.clone()).to_string(),
        label: capitalised(&cx.beliefs.called(id)),
        icon: cx.facts().value("icon", id).and_then(Term::as_text).map(Name::to_string).unwrap_or_default(),
    });
    offers.collect()
}

fn readings(cx: &Context<'_>) -> Vec<String> {
    let guesses = cx.company().flat_map(|who| {
        [("seems", "seems"), ("intends", "seems to want to")].map(|(predicate, verb)| {
            let guess = spaced(cx.facts().value(predicate, who)?.as_atom()?);
            Some(format!("{} {verb} {guess}.", capitalised(&cx.beliefs.called(who))))
        })
    });
    guesses.flatten().take(MOST_READINGS).collect()
}
