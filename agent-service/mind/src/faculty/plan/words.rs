//! Puts a plan into words: its steps, what it lacks, or what a fragment brings.

use troupe_language::{
    Noun, ParamKind, Phrasebook, PronounForms, agree_phrase, fill_numbered, indefinite, listed, plural,
    spaced,
};
use troupe_logic::{Fact, Term};
use troupe_model::Id;
use troupe_planner::{CONSENT, Plan, Step, class_of};
use troupe_vocabulary::typed;

use super::HeldPlan;
use super::favours::helper;
use super::knowledge::Knowledge;
use crate::cycle::Context;
use crate::faculty::common::phrases::{claim, noun, spoken};

/// From a longer plan than this, the acts that go without saying are left out, in this order.
const BRIEF_STEPS: usize = 6;
const UNSAID: [&str; 4] = ["open", "unlock", "go", "take"];

/// If it is still longer than this, it is cut short with "and so on".
const MOST_STEPS: usize = 12;

struct Speaker<'a, 'b> {
    cx: &'a Context<'b>,
    book: &'a Phrasebook,
    knowledge: &'a Knowledge,
    listener: Option<&'a Id>,
}

/// A plan of its own alone is bare verbs, to follow "I plan to". Any other is a clause.
pub(super) fn gist(
    cx: &Context<'_>,
    knowledge: &Knowledge,
    held: &HeldPlan,
    listener: Option<&Id>,
) -> String {
    let (speaker, plan) = (Speaker { cx, book: &cx.definitions.phrasebook, knowledge, listener }, &held.plan);
    match plan.missing.first() {
        _ if held.is_fragment() => speaker.fragment(plan),
        _ if held.is_favour => speaker.favour(plan),
        Some(missing) => speaker.lack(missing),
        None if let Some(who) = &held.sought => speaker.book.plan_look_for(&speaker.object(&who.into())),
        None => speaker.steps(plan, held.is_own(cx.me)),
    }
}

/// The thing that `held` and one of `others` both need, to follow "we can't both have".
pub(super) fn contested<'a>(
    cx: &Context<'_>,
    held: &'a HeldPlan,
    others: impl Iterator<Item = &'a HeldPlan>,
) -> String {
    let mut needs =
        others.flat_map(|other| held.plan.spoiled(&other.plan).chain(other.plan.spoiled(&held.plan)));
    let thing =
        needs.find_map(|need| need.subject().filter(|id| cx.is_a(id, "thing") && !cx.is_a(id, "person")));
    thing.map_or_else(|| cx.definitions.phrasebook.plan_our_way(), |thing| noun(cx, &thing.into(), &[]))
}

fn makes(step: &Step) -> bool {
    step.made().next().is_some()
}

/// Whether two steps differ only in which new things they make or use.
fn is_like(a: &Step, b: &Step) -> bool {
    let general = |step: &Step| step.act.replaced(&|arg| arg.as_atom().and_then(class_of).map(Term::text));
    a.actor == b.actor && general(a) == general(b) && (makes(a) || general(a) != a.act)
}

/// The indexes of the steps that are like `step`. There are none if anything else must be done between them.
fn like_steps(steps: &[&Step], step: &Step) -> Vec<usize> {
    let like: Vec<usize> = (0..steps.len()).filter(|index| is_like(step, steps[*index])).collect();
    let span = like.first().zip(like.last()).map_or(&[][..], |(first, last)| &steps[*first..*last]);
    if span.iter().all(|between| is_like(between, between)) { like } else { Vec::new() }
}

impl Speaker<'_, '_> {
    fn object(&self, term: &Term) -> String {
        match term.as_atom() {
            Some(id) if id == self.cx.me => PronounForms::I.object.into(),
            id if id.is_some() && id == self.listener => PronounForms::YOU.object.into(),
            _ => noun(self.cx, term, &[]),
        }
    }

    /// Going from place to place is told only by where it ends. `times` is how often a like step comes in the plan.
    fn deed(&self, step: &Step, next: Option<&&Step>, times: usize) -> Option<String> {
        let arrival = |step: &Step| {
            step.adds
                .iter()
                .find(|fact| step.act.parts().0 == "go" && fact.name() == "in")
                .map(|fact| fact.args()[1].clone())
        };
        let params =
            self.cx.definitions.action(step.act.parts().0).into_iter().flat_map(|action| &action.params);
        let words = params
            .zip(step.act.args())
            .filter(|(param, _)| matches!(param.kind, ParamKind::Way | ParamKind::Choice(_)));
        let words: Vec<&Term> = words.map(|(_, word)| word).collect();
        let object = |arg: &Term| match arg.as_atom().and_then(class_of) {
            _ if words.contains(&arg) => spaced(arg.parts().0),
            Some(class) if times > 1 && !makes(step) => Noun::particular(&plural(&spaced(class))).definite(),
            Some(class) if times > 1 => indefinite(&spaced(class)),
            _ => self.object(arg),
        };
        match arrival(step) {
            _ if step.is_automatic() => next.is_none_or(|next| !next.is_automatic()).then(|| self.wait(step)),
            Some(_) if next.is_some_and(|next| next.actor == step.actor && arrival(next).is_some()) => None,
            Some(place) => Some(self.book.task_go(&self.object(&place))),
            None => {
                let deed = spoken(self.cx, &step.act, object).unwrap_or_else(|| spaced(step.act.parts().0));
                Some(match times {
                    2 if makes(step) => self.book.plan_twice(&deed),
                    3.. if makes(step) => self.book.plan_several_times(&deed),
                    _ => deed,
                })
            }
        }
    }

    fn wait(&self, step: &Step) -> String {
        if let Some(class) = step.made().find_map(class_of) {
            return self.book.plan_wait_for(&indefinite(&spaced(class)));
        }
        let added = step.adds.iter().map(|fact| fact.term().clone());
        let removed =
            step.deletes.iter().filter(|fact| fact.is_ground()).map(|fact| Term::new("not", [fact.clone()]));
        let until = added.chain(removed).find_map(|effect| match effect.parts() {
            ("time", [Term::Atom(part)]) => Some(spaced(part)),
            _ => self.phrased(&effect, false).or_else(|| self.claim(&effect)),
        });
        until.map_or_else(|| self.book.plan_wait_a_while(), |until| self.book.plan_wait_until(&until))
    }

    /// A fact or a `not` fact as a clause, if it is a plain one about a thing or a place.
    fn claim(&self, goal: &Term) -> Option<String> {
        let fact = if let ("not", [fact]) = goal.parts() { fact } else { goal };
        let subject = fact.args().first()?.as_atom()?;
        let is_plain = fact.is_ground() && (fact.args().len() == 1 || fact.parts().0 == "in");
        let is_named = class_of(subject).is_some() || self.cx.facts().value("called", subject).is_some();
        let is_third = subject != self.cx.me && Some(subject) != self.listener;
        claim(self.cx, std::slice::from_ref(goal)).filter(|_| is_plain && is_named && is_third)
    }

    /// What the listener is asked to do or to allow.
    fn favour(&self, plan: &Plan) -> String {
        let asked: Vec<&Step> = plan.steps.iter().filter(|step| helper(step, self.cx.me).is_some()).collect();
        // Of the legs of one journey, only the last is named.
        let is_leg =
            |step: &Step, next: &Step| step.actor == *self.cx.me && step.act.name() == next.act.name();
        let named = asked.chunk_by(|step, next| is_leg(step, next)).filter_map(|legs| legs.last());
        let deeds = Vec::from_iter(named.filter_map(|step| self.deed(step, None, 1)));
        let merged = deeds.chunk_by(|deed, next| deed == next).map(|like| match like {
            [deed] => deed.clone(),
            [deed, _] => self.book.plan_twice(deed),
            _ => self.book.plan_several_times(&like[0]),
        });
        listed(&Vec::from_iter(merged), "and")
    }

    /// In a plan of its own, another's step is one that it means to ask for.
    fn asking(&self, step: &Step) -> Option<String> {
        let thing = step.act.args().first().filter(|_| step.actor != *self.cx.me && !step.is_automatic())?;
        Some(self.book.plan_ask_for(&self.object(&(&step.actor).into()), &self.object(thing)))
    }

    fn steps(&self, plan: &Plan, is_bare: bool) -> String {
        let is_told = |step: &Step| !step.is_awaited || step.after > 0;
        // Where the order allows it, whoever has least left to do is told of first.
        let mut left: Vec<usize> = (0..plan.steps.len())
            .filter(|index| is_told(&plan.steps[*index]) || plan.steps[*index].is_automatic())
            .collect();
        let mut steps: Vec<&Step> = Vec::new();
        while !left.is_empty() {
            let is_free =
                |at: &usize| left[..*at].iter().all(|earlier| !plan.must_precede(*earlier, left[*at]));
            let to_do = |at: &usize| {
                left.iter().filter(|other| plan.steps[**other].actor == plan.steps[left[*at]].actor).count()
            };
            let is_wait = |at: &usize| plan.steps[left[*at]].is_automatic();
            let next = (0..left.len())
                .filter(is_free)
                .min_by_key(|at| (is_wait(at), if is_bare { 0 } else { to_do(at) }));
            let next = next.unwrap_or(0);
            steps.push(&plan.steps[left.remove(next)]);
        }
        steps.retain(|step| is_told(step));
        // Like steps are told once.
        let deeds = steps.iter().enumerate().filter_map(|(index, step)| {
            let like = like_steps(&steps, step);
            let deed = self.asking(step).filter(|_| is_bare);
            let deed = deed.or_else(|| self.deed(step, steps.get(index + 1), like.len()))?;
            like.first().is_none_or(|first| *first == index).then_some((*step, deed))
        });
        let mut deeds: Vec<(&Step, String)> = deeds.collect();
        // Each person's last step is the point of their part.
        let is_last = |step: &Step| steps.iter().rfind(|other| other.actor == step.actor) == Some(&step);
        for unsaid in UNSAID {
            if deeds.len() > BRIEF_STEPS {
                deeds.retain(|(step, _)| step.act.parts().0 != unsaid || is_last(step));
            }
        }
        // A wait is told as the deed of whoever acts next.
        let doers = (0..deeds.len()).map(|index| {
            let acting = deeds[index..].iter().find(|(step, _)| !step.is_automatic());
            acting.map_or(self.cx.me, |(step, _)| &step.actor)
        });
        let mut deeds: Vec<(&Id, String)> = doers.zip(deeds.iter().map(|(_, deed)| deed.clone())).collect();
        let is_cut_short = deeds.len() > MOST_STEPS;
        deeds.truncate(MOST_STEPS);
        let mut parts: Vec<String> = match is_bare {
            true => deeds.into_iter().map(|(_, deed)| deed).collect(),
            false => deeds.chunk_by(|a, b| a.0 == b.0).map(|run| self.clause(run)).collect(),
        };
        let told = match parts.pop() {
            None if is_bare => self.book.plan_wait(),
            None => self.book.plan_we_wait(),
            Some(last) if parts.is_empty() => last,
            Some(last) => self.book.plan_and_then(&parts.join(", "), &last),
        };
        if is_cut_short { self.book.plan_and_so_on(&told) } else { told }
    }

    /// One actor's deeds, with their subject: "Jack takes the key and goes to the mart".
    fn clause(&self, deeds: &[(&Id, String)]) -> String {
        let actor = deeds[0].0;
        let subject =
            if actor == self.cx.me { PronounForms::I.subject.into() } else { self.object(&actor.into()) };
        let is_third = actor != self.cx.me && Some(actor) != self.listener;
        let verbs: Vec<String> = deeds.iter().map(|(_, deed)| agree_phrase(deed, is_third)).collect();
        format!("{subject} {}", listed(&verbs, "and"))
    }

    /// The world's phrase for `goal`, with its arguments filled in.
    fn phrased(&self, goal: &Term, is_lacking: bool) -> Option<String> {
        let (holds, lacks) = self.knowledge.phrases.get(goal.name()?)?;
        let phrase = if is_lacking { lacks } else { holds };
        (!phrase.is_empty()).then(|| fill_numbered(phrase, goal.args().iter().map(|arg| self.object(arg))))
    }

    fn lack(&self, missing: &Term) -> String {
        let book = self.book;
        self.phrased(missing, true).unwrap_or_else(|| match missing.parts() {
            ("too_hard", []) => book.plan_too_hard(),
            ("in", [Term::Atom(who), place @ Term::Atom(_)]) if who == self.cx.me => {
                book.plan_cannot_reach(&self.object(place))
            }
            ("in", [person @ Term::Atom(who), place]) if self.cx.is_a(who, "person") => {
                match self.cx.beliefs.place_of(who).and(place.as_atom()) {
                    Some(_) => book.plan_cannot_bring(&self.object(person), &self.object(place)),
                    None => book.plan_cannot_find(&self.object(person)),
                }
            }
            ("in", [thing @ Term::Atom(_), _]) if let Some(who) = self.holder(thing) => {
                match Some(who) == self.listener {
                    true => book.plan_tip_you_have(&self.object(thing)),
                    false => book.plan_tip_has(&self.object(&who.into()), &self.object(thing)),
                }
            }
            ("in", [thing @ Term::Atom(_), _]) => book.plan_cannot_get(&self.object(thing)),
            ("type", [_, Term::Atom(class)]) => book.plan_lacks_class(&spaced(class)),
            (name, [Term::Var(_)]) => book.plan_lacks_property(&spaced(name)),
            (CONSENT, [who @ Term::Atom(_), _]) => book.plan_lacks_consent(&self.object(who)),
            ("unlocks", [Term::Var(_), lock]) => book.plan_lacks_key(&self.object(lock)),
            ("enough", [goal]) => self.shortage(goal),
            ("<" | ">" | "=<" | ">=" | "=:=", _) => book.plan_lacks_time(),
            ("not", [fact]) => self
                .phrased(fact, false)
                .or_else(|| self.claim(fact))
                .unwrap_or_else(|| book.plan_lacks_way()),
            _ => self.claim(&Term::new("not", [missing.clone()])).unwrap_or_else(|| book.plan_lacks_way()),
        })
    }

    /// The other person who has `thing`.
    fn holder<'a>(&'a self, thing: &'a Term) -> Option<&'a Id> {
        self.cx
            .beliefs
            .holders(thing.as_atom()?)
            .find(|who| *who != self.cx.me && self.cx.is_a(who, "person"))
    }

    /// That there are too few of the class that `goal` names, or else too little of what its predicate names.
    fn shortage(&self, goal: &Term) -> String {
        let mut class = None;
        goal.walk(&mut |part| {
            class = class.or(if let ("type", [_, class]) = part.parts() { class.as_atom() } else { None })
        });
        let name = goal.name().filter(|name| name.is_plain() && goal.args().contains(&Term::var("_")));
        let lacking = class.map(|class| plural(&spaced(class))).or_else(|| name.map(|name| spaced(name)));
        let lacking = lacking.map(|what| self.book.plan_lacks_enough(&what));
        self.phrased(goal, true).or(lacking).unwrap_or_else(|| self.book.plan_lacks_way())
    }

    fn fragment(&self, plan: &Plan) -> String {
        let book = self.book;
        let told = |fact: &Fact| {
            self.phrased(fact.term(), false).or_else(|| match fact.term().parts() {
                ("exit", [_, _, to]) => Some(book.plan_tip_route(&self.object(to))),
                ("in", [thing, Term::Atom(who)]) if self.cx.is_a(who, "person") => {
                    Some(match self.object(thing) {
                        thing if who == self.cx.me => book.plan_tip_i_have(&thing),
                        thing if Some(who) == self.listener => book.plan_tip_you_have(&thing),
                        thing => book.plan_tip_has(&self.object(&who.into()), &thing),
                    })
                }
                _ => claim(self.cx, std::slice::from_ref(fact.term())),
            })
        };
        let able = plan.schemas.first().map(|schema| {
            let deed = typed(self.cx.definitions, &(&schema.act).into(), |_| book.rule_something());
            let deed = match schema.timing {
                Some(_) => book.plan_wait_a_while(),
                None => deed.unwrap_or_else(|| spaced(&schema.act)),
            };
            match &schema.place {
                Some(place) => book.plan_tip_act_in(&deed, &self.object(&place.into())),
                None => book.plan_tip_act(&deed),
            }
        });
        let said = Some(plan.said.clone()).filter(|said| !said.is_empty());
        said.or_else(|| plan.facts.iter().find_map(told)).or(able).unwrap_or_else(|| book.plan_tip_vague())
    }
}
