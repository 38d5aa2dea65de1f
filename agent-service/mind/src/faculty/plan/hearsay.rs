//! A stuck plan that lacks something of a thing goes to see that thing, once there has been word of it.

use troupe_logic::Term;
use troupe_model::Id;
use troupe_planner::{Aim, Brief, Plan};

use super::HeldPlan;
use crate::cycle::Context;

impl HeldPlan {
    /// A thing out of sight whose state `stuck` lacks, and of which it has been told since it last went to look.
    pub(super) fn talked_of(&self, cx: &Context<'_>, stuck: &Plan) -> Option<Id> {
        let facts = stuck.missing.iter().map(|missing| match missing.parts() {
            ("not", [fact]) => fact,
            _ => missing,
        });
        let things =
            facts.filter(|fact| fact.parts().0 != "in").filter_map(|fact| fact.args().first()?.as_atom());
        let mut unseen =
            things.filter(|thing| cx.is_a(thing, "thing") && !cx.beliefs.in_view().contains(*thing));
        let is_talked_of = |thing: &&Id| {
            let news = cx
                .episodes
                .believed(cx.now)
                .filter(|news| news.teller().is_some() && news.learned > self.looked);
            let mut is_named = false;
            for news in news {
                news.claim.walk(&mut |part| is_named |= part.as_atom() == Some(thing));
            }
            is_named
        };
        unseen.find(is_talked_of).filter(|_| self.is_own(cx.me)).cloned()
    }
}

/// `brief`, with the aim of getting to where `thing` is.
pub(super) fn go_and_see(cx: &Context<'_>, thing: &Id, brief: Brief) -> Option<Brief> {
    Some(with_aim(brief, &Term::new("in", [cx.me.into(), cx.beliefs.place_of(thing)?.into()])))
}

/// `brief`, with `want` in place of what its aims want, and with nobody and nothing to wait for.
pub(super) fn with_aim(brief: Brief, want: &Term) -> Brief {
    let aims = brief.aims.iter().map(|aim| Aim { want: want.clone(), ..aim.clone() }).collect();
    let schemas = brief.schemas.iter().filter(|schema| schema.timing.is_none()).cloned().collect();
    Brief { aims, schemas, helpers: Vec::new(), ..brief }
}
