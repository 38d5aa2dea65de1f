//! Asking why: the answer is the decision that was made, and asking changes nothing.

use troupe_authoring::{LoadedPack, Request, load};
use troupe_mind::faculty::duty::DutyPortrait;
use troupe_mind::faculty::plan::{ObligationPortrait, PlanPortrait, Threat};
use troupe_model::Event;
use troupe_model::portrait::{Decision, Inquiry, Portrait};
use troupe_sim::{Rerun, RerunError, Sim, explain};
use troupe_world::{Entry, Record};

use crate::harness::{check_replayable, journal, lockstep, pack, rerun, told};

const PARLOUR: &str = r#"start = "parlour"
place.parlour.exits.out = "garden"
place.garden.exits.back = "parlour"
thing.kettle.in = "parlour"
thing.cup = { in = "parlour", facts = ["colour(brown)"] }
engine = { hot = 1, dusk = 0 }
thread.weed = { in = "garden", say = "Weeds." }
thread.draw_curtains = { in = "parlour", when = "dusk", say = "Curtains." }
[cast.nan]
role = "maid"
thread.pour = { when = "in(kettle, Where), hot(kettle)", say = "Tea." }
thread.shiver = { when = "fear > 60", say = "Brr." }
thread.dig = { when = "in(Me, Where), Where = garden", say = "Dig." }
thread.sing = { binding = 90, rest = 500, say = "La." }
thread.hum = { binding = 85, rest = 500, say = "Hm." }
response.thanked = { on = "thank", say = "Welcome." }
behaviour.curtsy = { say = "*curtsies" }
behaviour.rage = { is = "idle", mood = "angry", say = "*fumes" }
[cast.nan.duty.dirty]
role = "maid"
theory = "dirty(X) :- inside(X, parlour), colour(X, brown), hot(X)."
do = [{ act = "take {Thing}" }]
"#;

fn sample(name: &str) -> LoadedPack {
    load(&Request::of(name)).unwrap()
}

fn ask(journal: &[Entry], character: &str, tick: u64, not: Option<&str>) -> Portrait {
    let inquiry = Inquiry { not: not.map(Into::into), ..Inquiry::of(character) };
    *rerun(journal, Some(character), tick).portrait(&inquiry).unwrap()
}

/// Works out the winner afresh from the candidates, and holds it against what the journal says.
#[track_caller]
fn check_agrees(decision: &Decision, event: &Event) {
    let chosen = decision.chosen().unwrap();
    let open = decision.candidates.iter().filter(|candidate| candidate.ruled_out.is_none());
    let strength = |candidate: &troupe_model::portrait::Candidate| {
        let energy = candidate.energy;
        (candidate.rank, energy.drive + energy.fit + energy.binding + energy.noise)
    };
    assert_eq!((Some(strength(chosen)), &chosen.ruled_out), (open.map(strength).max(), &None), "{event:?}");
    assert_eq!(
        (decision.tick, decision.position, &decision.mood),
        (event.tick, Some(event.position), &event.mood)
    );
    assert_eq!(chosen.reason, event.reason);
    decision.candidates.iter().for_each(|candidate| assert_plain(&candidate.reason));
    assert!(
        !chosen.reason.is_empty() && decision.act.as_ref().unwrap().starts_with(event.act.as_str()),
        "{decision:?}"
    );
    let is_its_own = event.source == chosen.faculty || (event.source == "social" && chosen.faculty == "plan");
    assert!(
        is_its_own || (event.source == Event::DIRECTION && chosen.cause.is_some()),
        "{chosen:?} for {event:?}"
    );
}

#[test]
fn every_act_in_the_village_has_a_reason_that_agrees_and_asking_changes_no_byte() {
    const TICKS: u64 = 2000;
    let village = sample("village");
    let mut options = lockstep(&village, 1, TICKS, "");
    options.host.checkpoint_ticks = None;
    let (mut sim, mut asked) = (Sim::new(village.edition.clone(), options).unwrap(), Vec::new());
    sim.keep_journal(None);
    while sim.step() {
        for event in sim.take_story() {
            let mind = event.actor.as_ref().and_then(|actor| sim.mind(actor));
            mind.iter().for_each(|mind| {
                drop(mind.portrait(event.tick, Some(&event.behaviour.last().cloned().unwrap_or_default())))
            });
        }
        asked.extend(sim.take_segment().into_iter().flat_map(|segment| segment.entries));
    }
    let unasked = journal(&village, 1, TICKS, "");
    assert!(
        serde_json::to_string(&asked).unwrap() == serde_json::to_string(&unasked).unwrap(),
        "asking changed the journal"
    );

    let (mut rerun, mut acts, mut explained) = (Rerun::new(None), Vec::new(), 0);
    for entry in unasked {
        acts.extend(entry.event_record().filter(|done| done.own.is_some()).map(|done| done.event.clone()));
        if !rerun.feed(entry).unwrap() {
            continue;
        }
        for event in acts.drain(..) {
            let portrait = rerun.portrait(&Inquiry::of(event.actor.as_ref().unwrap())).unwrap();
            check_agrees(portrait.decisions.last().unwrap(), &event);
            let unplaced = portrait
                .origins()
                .find(|origin| !(origin.is_empty() || portrait.written.contains_key(*origin)));
            assert_eq!(unplaced, None, "at tick {}", event.tick);
            explained += 1;
        }
    }
    assert!(explained > TICKS / 4, "only {explained} acts");
}

/// A reason opens with a sentence that has no term or id in it.
#[track_caller]
fn assert_plain(reason: &str) {
    let (sentence, _) = troupe_model::reason::split(reason);
    let words: String = sentence.split('"').step_by(2).collect();
    let is_code = |pair: &[u8]| pair[0].is_ascii_alphanumeric() && matches!(pair[1], b'(' | b'_');
    assert!(sentence.starts_with(char::is_uppercase) && sentence.ends_with('.'), "{reason}");
    assert!(!words.as_bytes().windows(2).any(is_code) && !words.contains(['`', '{', '[']), "{reason}");
}

#[test]
fn the_reason_for_a_social_act_is_a_sentence_and_then_its_rule() {
    let reasons = |pack: &troupe_authoring::LoadedPack| -> Vec<String> {
        let journal = journal(pack, 1, 120, "");
        let acts = journal.iter().filter_map(Entry::story).filter(|event| event.actor.is_some());
        acts.map(|event| event.reason.clone()).inspect(|reason| assert_plain(reason)).collect()
    };
    let told = reasons(&sample("roommates"));
    let acceptance =
        told.iter().find(|reason| reason.contains("the social rule accept applies: owes(jack, steve"));
    assert_eq!(
        troupe_model::reason::split(acceptance.unwrap()).0,
        "Jack owes Steve a reply, Steve's plan would work and Steve's plan gets what Jack wants."
    );
}

#[test]
fn why_not_names_the_condition_that_failed_or_what_beat_it() {
    let journal = journal(&pack(PARLOUR), 1, 60, "");
    let sang =
        journal.iter().filter_map(Entry::story).find(|event| event.text.contains("La.")).unwrap().tick.0;
    for (tick, name, why) in [
        (20, "pour", "Its condition fails, because the kettle is not hot. Logic: `hot(kettle)` is not true."),
        (20, "shiver", "`fear > 60` is not true: fear is "),
        (20, "dig", "`Where = garden` is not true: it comes to `parlour = garden`."),
        (20, "weed", "The world offers it only in garden, and this is parlour."),
        (
            20,
            "draw_curtains",
            "The world does not offer it, because \"dusk\" does not hold. Logic: `dusk` is not true.",
        ),
        (20, "thanked", "It answers `thank`, and no such event is waiting for an answer."),
        (20, "curtsy", "only as a step of something else, or when a direction asks for it"),
        (20, "rage", "It is typical of anger "),
        (20, "dirty", "The nearest here is the cup, but the cup is not hot. Logic: `hot(cup)` is not true."),
        (20, "game", "That faculty proposed nothing."),
        (0, "idle", "it is still taking in the place"),
        (sang, "sing", "It was done: it won."),
        (sang, "hum", "It lost to the thread \"sing\", by "),
        (sang + 5, "sing", &format!("It began at tick {sang}, and rests until tick {}.", sang + 500)),
    ] {
        let said = explain::why_not(&ask(&journal, "nan", tick, Some(name))).unwrap();
        assert!(said.replace("\n      ", " ").contains(why), "{name}: {said}");
    }
    let slip = explain::why_not(&ask(&journal, "nan", 20, Some("shivver"))).unwrap_err();
    assert!(slip.ends_with("did you mean \"shiver\"?"), "{slip}");
}

#[test]
fn why_not_says_when_a_thread_was_left_off_the_agenda() {
    let threads: String =
        (0..6).map(|at| format!("thread.t{at} = {{ binding = {}, say = 'Hm.' }}\n", 9 - at)).collect();
    let text = format!("start = 'den'\nplace.den.look = 'Bare.'\n[cast.pip]\nin = 'den'\n{threads}");
    let said = explain::why_not(&ask(&journal(&pack(&text), 1, 5, ""), "pip", 3, Some("t5"))).unwrap();
    assert!(said.contains("only the most pressing threads are proposed"), "{said}");
}

#[test]
fn an_act_is_traced_to_its_line_and_to_the_direction_or_event_behind_it() {
    let journal = journal(&pack(PARLOUR), 1, 80, "40 director nan do curtsy\n60 ada thank nan");
    let line = |text: &str| {
        format!("world.toml:{}.", 1 + PARLOUR.lines().position(|line| line.starts_with(text)).unwrap())
    };
    for (told, expected) in [
        ("curtsies", ["the direction \"do curtsy\" from script line 1".into(), line("behaviour.curtsy")]),
        ("Welcome.", ["at tick 60: Ada says thank you to Nan.".into(), line("response.thanked")]),
    ] {
        let event = journal.iter().filter_map(Entry::story).find(|event| event.text.contains(told)).unwrap();
        let portrait = ask(&journal, "nan", event.tick.0, None);
        check_agrees(portrait.decisions.last().unwrap(), event);
        let said = explain::moment(&portrait);
        assert!(expected.iter().all(|part| said.contains(part)) && !said.contains("/tmp"), "{said}");
    }
}

#[test]
fn a_learned_duty_is_traced_to_its_teacher_and_its_proof() {
    let journal = journal(&sample("school"), 1, 600, "");
    let is_learned =
        |event: &&std::sync::Arc<Event>| event.act == "take" && event.reason.contains(" taught at tick ");
    let event = journal.iter().filter_map(Entry::story).find(is_learned).unwrap();
    let portrait = ask(&journal, "trainee", event.tick.0, None);
    let duties: Vec<DutyPortrait> = portrait.section("duties").unwrap();
    let duty =
        duties.iter().find(|duty| event.reason.contains(&format!("Logic: {}(", duty.concept))).unwrap();
    let lesson = duty.taught.as_ref().unwrap();
    assert_eq!(duty.proof[0], format!("{}({})", duty.concept, lesson.example));
    assert!(
        explain::moment(&portrait).contains(&format!("Taught by {} at tick {}", lesson.name, lesson.tick))
    );
}

#[test]
fn a_conflict_shows_as_a_threat_to_a_link_and_an_obligation() {
    let journal = journal(&sample("roommates"), 0, 100, "");
    let objection =
        journal.iter().filter_map(Entry::story).find(|event| event.act == "inform_problem").unwrap();
    let portrait = ask(&journal, "steve", objection.tick.0 + 1, None);
    let plans: Vec<PlanPortrait> = portrait.section("plans").unwrap();
    let threats: Vec<Threat> = portrait.section("threats").unwrap();
    let obligations: Vec<ObligationPortrait> = portrait.section("obligations").unwrap();
    let plan = |id| plans.iter().find(|plan| plan.id == id).unwrap();
    let is_over_the_car = |threat: &Threat| {
        let (step, link) =
            (&plan(threat.plan.clone()).steps[threat.step], &plan(threat.victim.clone()).links[threat.link]);
        step.actor == "steve" && step.act.starts_with("drive") && link.fact.contains("car")
    };
    assert!(threats.iter().any(is_over_the_car), "{threats:?}");
    assert!(obligations.iter().any(|owed| owed.debtor == "steve" && owed.creditor == "jack"));
}

#[test]
fn a_run_on_several_hosts_that_kept_dying_is_explained_alike() {
    let roommates = sample("roommates");
    let calm = journal(&roommates, 2, 70, "");
    let (sim, story) = check_replayable(&roommates, 2, 70, "");
    assert_eq!(told(&calm), story);
    let said = |journal| explain::moment(&ask(journal, "jack", 65, None));
    assert_eq!(said(sim.journal()), said(&calm));
}

#[test]
fn a_mind_that_would_now_do_otherwise_is_not_passed_off_as_the_one_that_acted() {
    let mut journal = journal(&pack(PARLOUR), 1, 60, "");
    journal[0].record = Record::Seed(troupe_model::Seed(2));
    let mut rerun = Rerun::new(Some("nan"));
    let fault = journal.into_iter().find_map(|entry| rerun.feed(entry).err());
    assert!(matches!(fault, Some(RerunError::Diverged { character, .. }) if character == "nan"));
}
