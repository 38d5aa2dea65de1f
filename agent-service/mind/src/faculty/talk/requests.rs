//! Weighs a request, and does it or refuses it with the reason.

use troupe_language::{
    Meaning, Param, ParamKind, Pronoun, PronounForms, Tense, in_first_person, retold, spaced,
};
use troupe_logic::Term;
use troupe_model::{Event, Id, MoodPurpose, Step};
use troupe_planner::Stance;

use super::naming::{does, is_gap, knows_of};
use super::reply::{Replier, Reply};
use super::standing::unpaid;
use crate::cycle::{Context, routes};
use crate::memory::Stimulus;
use crate::memory::attention::Aim;
use crate::memory::exchanges::HeardLine;
use crate::memory::relationships::stance_toward;

/// Beyond these moods it does no favours. The first is the stock's limit for handing things over.
const TOO_ANGRY: i32 = 45;
const TOO_AFRAID: i32 = 92;
const TOO_TIRED: i32 = -60;

/// The library's actions by which a character starts and stops following somebody.
const ACCOMPANY: &str = "accompany";
const REMAIN: &str = "remain";

/// The library's last resorts that are done to something in the hand, each with the fact that makes a thing fit for it.
const DONE_IN_HAND: [(&str, &str); 3] =
    [("eat", "can_be_eaten"), ("drink", "can_be_drunk"), ("wear", "can_be_worn")];

/// The acts by which it would lose a thing.
const PARTINGS: [&str; 5] = ["give", "drop", "put", "eat", "drink"];

/// The act that `sentence` asks the character to do for `who`.
fn requested(sentence: &Meaning, who: &Id) -> Option<Term> {
    let act = sentence.content.as_ref().and_then(|content| content.args().get(1));
    let is_for_them = |act: &Term| act.args().iter().all(|arg| is_gap(arg) || arg.as_atom() == Some(who));
    match (sentence.intent.as_str(), act.map(|act| act.parts().0)) {
        ("request_follow", _) | (Meaning::REQUEST, Some("ask_to_follow")) => {
            Some(Term::new(ACCOMPANY, [who.into()]))
        }
        (Meaning::REQUEST, Some("follow" | "go_after")) if act.is_some_and(is_for_them) => {
            Some(Term::new(ACCOMPANY, [who.into()]))
        }
        ("request_stay", _) | (Meaning::REQUEST, Some("ask_to_stay" | "unfollow")) => {
            Some(Term::atom(REMAIN))
        }
        (Meaning::REQUEST, _) => act.cloned(),
        _ => None,
    }
}

/// A player's typed request as the sentence that would have made it, so that both are weighed alike.
pub(super) fn as_spoken(cx: &Context<'_>, who: &Id, event: &Event) -> Option<Meaning> {
    (event.source == Event::PLAYER && event.target.as_ref() == Some(cx.me)).then_some(())?;
    match (event.act.as_str(), &event.args[..]) {
        ("ask_for", [_, thing]) => {
            let gift = Term::new("give", [thing.clone(), who.into()]);
            Some(Meaning::new(Meaning::REQUEST, Some(does(cx.me, &gift, "future"))))
        }
        ("ask_to_follow", _) => Some(Meaning::new("request_follow", None)),
        _ => None,
    }
}

/// A spoken request as the stimulus that typing it would have been, so that the same responses fit both.
pub(in crate::faculty) fn as_typed(
    cx: &Context<'_>,
    stimulus: &Stimulus,
    line: &HeardLine,
) -> Option<Stimulus> {
    let (who, sentence) = (super::speaker(stimulus)?, line.sentences.last().filter(|last| !last.is_denied)?);
    if unpaid(cx, who).is_some() {
        return None;
    }
    let (asked, mut bindings) = (requested(sentence, who)?, stimulus.bindings.clone());
    bindings.set("Target", cx.me.into());
    let act = match asked.parts() {
        ("give", [Term::Atom(thing), to])
            if (is_gap(to) || to.as_atom() == Some(who)) && knows_of(cx, thing) =>
        {
            bindings.set("Thing", thing.into());
            Term::new("ask_for", [cx.me.into(), thing.into()])
        }
        (ACCOMPANY, _) => Term::new("ask_to_follow", [cx.me.into()]),
        (REMAIN, _) => Term::new("ask_to_stay", [cx.me.into()]),
        _ => return None,
    };
    Some(Stimulus { act, bindings, classes: vec![Meaning::REQUEST.into()], aim: Aim::Me, ..stimulus.clone() })
}

impl Replier<'_, '_> {
    pub fn request(&self, sentence: &Meaning) -> Reply {
        let Some(act) = requested(sentence, self.who) else { return self.not_followed() };
        let claim = does(self.cx.me, &act, "future");
        let stops = (act.parts().0 == ACCOMPANY).then(|| Step::Act(vec![Term::atom(REMAIN)]));
        if sentence.is_denied {
            return self.say("yes", "refraining").claiming(claim, true).then(stops);
        }
        match self.objection(&act) {
            // The typed command has already made it a follower.
            Some(refusal) if self.cx.believes("follows", [self.cx.me, self.who]) => {
                refusal.claiming(claim, true).then(stops)
            }
            Some(refusal) => refusal.claiming(claim, true),
            None => self.say("yes", "agreed").claiming(claim, false).then(self.steps(&act)),
        }
    }

    /// Whether the line ends in a request that it would rather not grant.
    pub fn is_reluctant(&self) -> bool {
        let act = self.line.sentences.last().and_then(|sentence| requested(sentence, self.who));
        act.is_some_and(|act| self.reluctance(&act).is_some())
    }

    /// Why it answered a request as it did.
    pub fn why_request(&self, sentence: &Meaning) -> Reply {
        let act = requested(sentence, self.who).filter(|_| !sentence.is_denied);
        let was_done = |act: &Term| self.recall(&self.cx.me.into(), act).is_some();
        let refusal = act.filter(|act| !was_done(act)).and_then(|act| self.objection(&act));
        refusal.unwrap_or_else(|| self.say(Meaning::TELL, "as_asked"))
    }

    /// Whether it did `act`, and one of the listener's latest lines asked for that.
    pub fn did_as_asked(&self, act: &Term) -> bool {
        let me = Term::from(self.cx.me);
        let Some(done) = self.recall(&me, act) else { return false };
        let sentences = self.exchange.lines.iter().flat_map(|line| &line.sentences);
        sentences
            .filter(|sentence| !sentence.is_denied)
            .filter_map(|sentence| requested(sentence, self.who))
            .any(|asked| self.recall(&me, &asked) == Some(done))
    }

    /// Whether it could do `act`, when it has not been asked to.
    pub fn ability(&self, act: &Term) -> Reply {
        self.obstacle(act).unwrap_or_else(|| self.say("yes", "only_ask"))
    }

    pub fn offer(&self, claim: &Term) -> Reply {
        match claim.args().get(1).map(Term::parts) {
            Some(("give", [Term::Atom(thing), _])) if self.holder(thing) == Some(self.who) => {
                self.say("yes", "gift_welcome").with("Thing", &self.name(thing)).about(thing)
            }
            Some(("give", _)) => self.say("no", "gift_declined"),
            _ => self.say("yes", "offer_welcome"),
        }
    }

    /// Whether the thing is fit for `act`, if that is one of [`DONE_IN_HAND`] and not a pack's own action of that name.
    fn is_fit_for(&self, act: &Term) -> Option<bool> {
        let (name, [Term::Atom(thing)]) = act.parts() else { return None };
        let (_, fact) = DONE_IN_HAND.iter().find(|(own, _)| *own == name)?;
        self.cx.definitions.action(name)?.wordings.is_empty().then(|| self.cx.believes(fact, [thing]))
    }

    /// The thing that it must pick up before it can do `act`.
    fn to_fetch<'t>(&self, act: &'t Term) -> Option<&'t Id> {
        let (name, [Term::Atom(thing), ..]) = act.parts() else { return None };
        let is_in_hand = ["give", "show", "put"].contains(&name) || self.is_fit_for(act).is_some();
        (is_in_hand && self.cx.beliefs.holders(thing).all(|holder| holder != self.cx.me)).then_some(thing)
    }

    fn steps(&self, act: &Term) -> Vec<Step> {
        let go = |to: &Term| Step::Go { to: to.clone(), covered: 0 };
        if let ("go_to", [goal]) = act.parts() {
            return vec![go(goal)];
        }
        let thing = act.args().iter().find(|arg| arg.as_atom().is_some_and(|id| self.cx.is_a(id, "thing")));
        let take = self.to_fetch(act).map(|thing| Step::Act(vec![Term::new("take", [thing.into()])]));
        thing.map(go).into_iter().chain(take).chain([Step::Act(vec![act.clone()])]).collect()
    }

    /// The refusal, if it cannot do `act` or will not.
    pub fn objection(&self, act: &Term) -> Option<Reply> {
        self.obstacle(act).or_else(|| self.reluctance(act))
    }

    fn obstacle(&self, act: &Term) -> Option<Reply> {
        let (cx, no) = (self.cx, |class| Some(self.say("no", class)));
        if !self.knows_all_of(act) {
            return no(match act.parts().0 {
                "give" => "none_with_me",
                "go_to" => "way_unknown",
                _ => "not_at_hand",
            });
        }
        if let ("go_to", [Term::Atom(goal)]) = act.parts() {
            return if routes::can_find(cx, goal) { None } else { no("way_unknown") };
        }
        let Some(action) = cx.definitions.action(act.parts().0) else { return no("unable") };
        let mut things = action
            .params
            .iter()
            .zip(act.args())
            .filter(|(param, _)| matches!(param.kind, ParamKind::Thing(_)));
        if let Some(absent) = things.find_map(|(_, arg)| arg.as_atom().filter(|id| !self.sees(id))) {
            let clause = self.subject(absent).clause("be here", Tense::Present, true);
            return Some(self.say("no", "prevented").with("Hint", &clause));
        }
        let mut args = action.params.iter().zip(act.args());
        let is_misfit = |(param, arg): (&Param, &Term)| matches!((&param.kind, arg), (ParamKind::Thing(class), Term::Atom(id)) if !cx.is_a(id, class));
        if args.any(is_misfit) || self.is_fit_for(act) == Some(false) {
            return no("unsuitable");
        }
        let first = self.to_fetch(act).map_or_else(|| act.clone(), |thing| Term::new("take", [thing.into()]));
        let refusal = self.ask(Term::new("refusal", [first])).first()?;
        match refusal.what.args().first().and_then(Term::as_text).filter(|why| !why.is_empty()) {
            Some(why) => Some(self.say("no", "prevented").with("Hint", &self.as_its_own(why))),
            None => no("unable"),
        }
    }

    /// The world's refusal as a clause in the first person. Any later sentence is advice for a player.
    fn as_its_own(&self, refusal: &str) -> String {
        let first = refusal.split(". ").next().unwrap_or(refusal).trim_end_matches(['.', '!']);
        let called = |id| self.cx.beliefs.called(id);
        retold(&in_first_person(first), &called(self.who), Pronoun::They, PronounForms::YOU)
    }

    fn reluctance(&self, act: &Term) -> Option<Reply> {
        let (cx, no) = (self.cx, |class| Some(self.say("no", class)));
        let felt = |purpose| cx.definitions.felt(&cx.mood, purpose);
        let is = |class: &str| {
            cx.definitions
                .action(act.parts().0)
                .is_some_and(|action| action.classes.iter().any(|own| own == class))
        };
        let leaves = match act.parts() {
            ("go_to", [Term::Atom(goal)]) => !self.sees(goal),
            (name, _) => name == ACCOMPANY || is("movement"),
        };
        let kept =
            act.args().iter().filter_map(Term::as_atom).find(|thing| cx.believes("keeps", [cx.me, *thing]));
        let mut roles = cx
            .facts()
            .with_first("role", 2, &cx.me.into())
            .iter()
            .filter_map(|role| role.args()[1].as_atom());
        let post = roles
            .find(|role| *role != "visitor")
            .filter(|_| !cx.believes("role", [cx.me, &"companion".into()]));
        let stance = stance_toward(cx.persona, cx.edits, self.who).unwrap_or(self.outlook.stance);
        let defers = self.relation() == "friend" || cx.beliefs.status(self.who) > cx.beliefs.status(cx.me);
        let is_obliging = matches!(stance, Stance::Helpful | Stance::Meek);
        match () {
            () if is("violence") => no("refuses_harm"),
            () if let Some(thing) = kept.filter(|_| PARTINGS.contains(&act.parts().0)) => {
                Some(self.say("no", "refusal").with("Thing", &self.name(thing)))
            }
            () if act.parts().0 == REMAIN => None,
            () if let Some(role) = post.filter(|_| leaves) => {
                Some(self.say("no", "on_duty").with("Words", &spaced(role)))
            }
            () if let Some(refusal) =
                unpaid(cx, self.who).and_then(|cause| self.because("no", "refuses_for", cause)) =>
            {
                Some(refusal)
            }
            () if self.relation() == "adversary" => no("refuses_adversary"),
            () if felt(MoodPurpose::PLAN_ANGER) > TOO_ANGRY && !is_obliging => no("too_angry"),
            () if felt(MoodPurpose::PLAN_FEAR) > TOO_AFRAID && !leaves && act.parts().0 != "give" => {
                no("too_afraid")
            }
            () if self.relation() == "friend" => None,
            () if felt(MoodPurpose::JOURNEY_LENGTH) < TOO_TIRED && leaves => no("too_tired"),
            () if stance == Stance::Rude && !defers => no("refuses_rudely"),
            () if stance == Stance::Authoritative && !defers => no("refuses_orders"),
            () => None,
        }
    }
}
