//! Says in plain words why a social rule applies or does not, and what a step is for.

use troupe_language::{capitalised, listed};
use troupe_logic::{Bindings, Knowledge, Term};
use troupe_model::reason::with_logic;
use troupe_vocabulary::grounds::{Ground, all_of, grounds, named};

use super::keys::PlanKeys;
use super::program::SocialRule;
use super::{HeldPlan, Planning, traits};
use crate::cycle::Context;

/// How to say each fact of the social state, as [`Ground::filled`] takes it. `{me}` is the character.
const WORDINGS: &[(&str, &str)] = &[
    ("wants", "{me} [wants|does not want] to {1}"),
    ("attained", "{me} [has|has not] managed to {1}"),
    ("foremost", "what {me} wants most, and has no plan for, [is|is not] to {1}"),
    ("mine", "{me} has [a|no] plan"),
    ("theirs", "{2} has [a|no] plan"),
    ("draft", "{me} [is|is not] drawing up a joint plan"),
    ("fragment", "{me} has [a|no] tip"),
    ("favour", "{me} [needs|does not need] a favour of {2}"),
    ("joint", "{1} [involves|involves no] other people"),
    ("party", "{2} has [a|no] part in {1}"),
    ("serves", "{1} [gets|does not get] what {2} wants"),
    ("searching", "{1} [is still|is not] being worked out"),
    ("complete", "{1} [is|is not] worked out"),
    ("blocked", "{1} [is|is not] stuck"),
    ("broken", "{1} [has|has not] been spoiled"),
    ("stalled", "{1} [has|has not] waited too long for somebody"),
    ("yielding", "{1} [gives|does not give] way to another"),
    ("workable", "{1} [would|would not] work"),
    ("relies", "{me} [would|would not] have to rely on somebody"),
    ("frozen", "{1} [is|is not] settled"),
    ("enabled", "{1} [is|is not yet] under way"),
    ("offered", "{1} [has|has not] been put to the others"),
    ("agreed", "[everybody|not everybody] has accepted {1}"),
    ("refused", "{2} [has|has not] refused {1}"),
    ("news", "{2} [has yet|has no need] to hear that it is done"),
    ("threatens", "{1} [could|could not] spoil {2}"),
    ("relevant", "{me} knows [what|nothing that] {2} lacks"),
    ("depends", "{1} [lets|does not let] {2} go first"),
    ("spares", "{1} [would|would not] leave room for {2}"),
    ("rivals", "{me} has [another|no other] plan for the same goal"),
    ("conflict", "{1} [clashes|does not clash] with what {3} means to do"),
    ("present", "{1} [is|is not] here"),
    ("knows", "{1} [has|has not] heard {2}"),
    ("outdated", "{1} [has|has not] heard only an older form of {2}"),
    ("helped", "{me} [has|has not] given {1} a tip"),
    ("helped_by", "{2} [has|has not] given a tip for {1}"),
    ("owes", "{1} [owes|does not owe] {2} {3}"),
    ("ignored", "{1} [has|has not] ignored {me}"),
    ("offers_made", "{me} [has|has not] made {1} offers lately"),
    ("quiet", "[nobody|somebody] has spoken of plans for {1} ticks"),
    ("left_out", "{me} [has|has not] been left out of the talk for {1} ticks"),
    ("looks", "{1} [looks|does not look] {2}"),
    ("stance", "{me} [is|is not] {2} toward {1}"),
    ("relation", "{1} [is|is not] {me}'s {2}"),
    ("etiquette", "{me} has [good|no] manners"),
    ("independent", "{me} [is|is not] independent"),
    ("outranks", "{1} [outranks|does not outrank] {2}"),
    ("blames", "{me} [blames|does not blame] {1}"),
    ("feels", "{1} [feels|does not feel] {2}"),
    ("feels_about", "{me} [feels|does not feel] {2} about {1}"),
];

/// Why a step of `held` is taken.
pub(super) fn step_reason(cx: &Context<'_>, held: &HeldPlan) -> String {
    let aims =
        held.plan.aims.iter().map(|aim| format!("{} wants to {}", cx.beliefs.called(&aim.who), aim.words));
    let sentence = match listed(&aims.collect::<Vec<_>>(), "and") {
        aims if aims.is_empty() => {
            format!("This is the next step of {}'s plan", cx.beliefs.called(&held.plan.author))
        }
        aims => format!("{}, and this is the next step", capitalised(&aims)),
    };
    with_logic(&sentence, &format!("the plan {}", held.plan.id))
}

impl Planning {
    /// Why `rule` applies. If it is what is left when an earlier rule fails, that failure is part of the reason.
    pub(super) fn rule_reason(
        &self,
        cx: &Context<'_>,
        state: Knowledge<'_>,
        rule: &SocialRule,
        found: &Bindings,
    ) -> String {
        let (when, mut why) = (rule.when.term(), grounds(state, rule.when.term(), found));
        // A rule's many exceptions say less than what it asks for, and a count says little without its limit.
        let is_telling = |ground: &Ground| {
            let (name, _) = ground.goal.parts();
            name.starts_with(char::is_alphabetic)
                && name != "offers_made"
                && (ground.holds || ground.goal.is_ground())
        };
        why.retain(is_telling);
        if why.iter().filter(|ground| ground.holds).count() > 2 {
            why.retain(|ground| ground.holds);
        }
        let earlier = cx.persona.keys::<PlanKeys>().rules().take_while(|other| other.name != rule.name);
        let narrower = earlier.map(|other| &other.when).filter(|other| {
            other.term().conjuncts().len() > when.conjuncts().len()
                && other.term().conjuncts().starts_with(when.conjuncts())
        });
        let failed = narrower.filter_map(|other| state.unmet(other, found)).last();
        let mut sentence = self.in_words(cx, state, &why);
        if sentence.is_empty() {
            sentence = "nothing stands in the way".into();
        }
        if let Some((_, goal)) = failed {
            sentence = format!("{sentence}, but {}", self.in_words(cx, state, &grounds(state, &goal, found)));
        }
        with_logic(
            &capitalised(&sentence),
            &format!("the social rule {} applies: {}", rule.name, when.bound(found)),
        )
    }

    /// Grounds in the social `state`, as one clause.
    pub(super) fn in_words(&self, cx: &Context<'_>, state: Knowledge<'_>, grounds: &[Ground]) -> String {
        let is_said = |ground: &&Ground| {
            // Whose a plan is will be plain from what else is said of it.
            let is_owner = ground.holds && matches!(ground.goal.parts().0, "mine" | "theirs" | "fragment");
            !is_owner || grounds.len() == 1
        };
        all_of(grounds.iter().filter(is_said).map(|ground| {
            let (predicate, _) = ground.goal.parts();
            let Some((_, wording)) = WORDINGS.iter().find(|(name, _)| *name == predicate) else {
                return ground.in_words(state);
            };
            let name = |term: &Term| self.named(cx, state, predicate, term);
            let is_subject = |index: usize| wording.starts_with(&format!("{{{}}}", index + 1));
            let mut holds = ground.holds;
            let args = ground.goal.args().iter().enumerate().map(|(index, arg)| {
                let Term::Var(_) = arg else { return arg.clone() };
                let [some, any, none] = unknown(predicate, index);
                holds |= is_subject(index);
                Term::text(if ground.holds {
                    some
                } else if is_subject(index) {
                    none
                } else {
                    any
                })
            });
            // `{me}` becomes one more argument, so that no name is read as a template.
            let me = format!("{{{}}}", ground.goal.args().len() + 1);
            let goal = Term::new(predicate, args.chain([cx.me.into()]));
            Ground { goal, holds }.filled(&wording.replace("{me}", &me), name)
        }))
    }

    fn named(&self, cx: &Context<'_>, state: Knowledge<'_>, predicate: &str, term: &Term) -> String {
        let goal = traits::goals(cx).find(|(name, ..)| term.as_atom() == Some(name));
        match (term, predicate) {
            (Term::Text(text), _) => text.to_string(),
            (_, "wants" | "attained" | "foremost") if let Some((_, goal, _)) = goal => {
                goal.called.to_string()
            }
            (Term::Atom(kind), "owes") if !cx.is_a(kind, "person") => troupe_language::indefinite(kind),
            (Term::Atom(id), _) if let Some(held) = self.get(id) => {
                format!("{}'s plan", cx.beliefs.called(&held.plan.author))
            }
            _ => named(state, term),
        }
    }
}

/// What to call the argument at `index`, when it has no value: in a statement, in a denial, and as a denial's subject.
fn unknown(predicate: &str, index: usize) -> [&'static str; 3] {
    let is_person = match predicate {
        "present" | "knows" | "outdated" | "helped" | "ignored" | "looks" | "stance" | "relation"
        | "blames" => index == 0,
        "theirs" | "party" | "serves" | "refused" | "news" | "helped_by" => index == 1,
        "conflict" => index == 2,
        "owes" | "outranks" => index < 2,
        _ => false,
    };
    match predicate {
        _ if is_person => ["somebody", "anybody", "nobody"],
        "wants" | "attained" | "foremost" => ["reach a goal"; 3],
        "owes" | "feels" | "feels_about" if index > 0 => ["something", "anything", "nothing"],
        _ => ["a plan", "any plan", "no plan"],
    }
}
