//! Packs that pass `check` and do not do what they say, and what a dry run finds in each.

use troupe_authoring::{Request, built_in_worlds, load, locate, starter};
use troupe_model::Seed;
use troupe_sim::dry_run::{Coverage, DryRun, Finding, Findings, MAX_TICKS, usual_ticks};
use troupe_sim::story;
use troupe_sim::story_test::StoryTest;

use crate::harness::{folder, pack};

const SHORT: DryRun = DryRun { seeds: 1, ticks: Some(150), script: None };

const TWO_ROOMS: &str = r#"start = "shop"
place.shop.exits.east = "store"
place.store.exits.west = "shop"
"#;

/// The findings, and the warnings as `LINE CODE MESSAGE: WHY`.
#[track_caller]
fn play(text: &str, how: &DryRun) -> (Findings, Vec<String>) {
    let folder = folder(&[("world.toml", text)]);
    let request = Request::of(folder.path());
    let loaded = load(&request).unwrap_or_else(|error| panic!("{error}"));
    assert!(loaded.doubts.is_none(), "{}", loaded.doubts.unwrap());
    let findings = how.play(&request, &loaded, &mut |_| {}).unwrap();
    let report = locate(&request, findings.warnings.iter().map(Finding::mistake).collect()).unwrap();
    let warnings = report.iter().flat_map(|report| report.diagnostics()).map(|found| {
        let why = found.mistake.help.as_deref().unwrap_or_default().replace('\n', " ");
        format!("{} {} {}: {why}", found.line, found.mistake.code, found.mistake.message)
    });
    (findings, warnings.collect())
}

/// The pack's only warning is on the line that ends in `# here`, and has each of `words` in it.
#[track_caller]
fn check_with(how: &DryRun, rest: &str, words: &[&str]) {
    let text = format!("{TWO_ROOMS}{rest}");
    let line = text.lines().position(|line| line.ends_with("# here")).unwrap() + 1;
    let (_, warnings) = play(&text, how);
    let [warning] = &warnings[..] else { panic!("{warnings:#?}") };
    assert!(warning.starts_with(&format!("{line} ")), "not at line {line}: {warning}");
    words.iter().for_each(|word| assert!(warning.contains(word), "no {word:?} in: {warning}"));
}

#[track_caller]
fn check(rest: &str, words: &[&str]) {
    check_with(&SHORT, rest, words);
}

#[track_caller]
fn clean(rest: &str) -> Findings {
    let (findings, warnings) = play(&format!("{TWO_ROOMS}{rest}"), &SHORT);
    assert_eq!(warnings, [""; 0]);
    findings
}

#[test]
fn a_condition_that_never_holds_says_how_near_it_came() {
    check(
        r#"[cast.ivo]
        norm.fear = 30
        thread.bolt = { when = "in(Me, shop), fear > 95", say = "Run!" } # here"#,
        &["T0701", "the thread \"bolt\" never starts", "fear > 95", "fear is 3"],
    );
}

#[test]
fn a_fact_that_is_true_and_unknown_is_told_from_one_that_is_false() {
    check(
        r#"thing.cask = { is = "fixture", in = "store", facts = "leaking" }
        [cast.ivo]
        thread.mop = { when = "leaking(cask)", say = "Not again." } # here"#,
        &["leaking(cask)", "true in the world, but \"ivo\" has not seen it"],
    );
}

#[test]
fn a_catch_all_need_not_answer_a_characters_line_to_the_room() {
    clean(
        r#"cast.ivo.thread.muse = { say = "Rain again." }
        cast.pia = { autonomy = "reactive", response.any = { on = "speech", say = "Eh?" } }"#,
    );
}

#[test]
fn a_duty_that_leaves_its_theory_true() {
    let duty = r#"thing.cup = { in = "shop", facts = "dirty" }
        action.wash = { typed = "wash {T:thing}", then = "not dirty(T)", tell = "{actor} {wash} {T}." }
        cast.una.role = "maid"
        cast.una.duty.wash = { role = "maid", theory = "wash(X) :- dirty(X).", do = "wash {Thing}" } # here"#;
    clean(duty);
    let futile = duty.replace(r#"then = "not dirty(T)", "#, "");
    check(&futile, &["the duty \"wash\" never finishes", "`wash(cup)` still holds"]);
    clean(&futile.replace("theory =", "rest = 300, theory ="));
}

#[test]
fn the_stand_in_does_not_repeat_an_act_without_limit() {
    check(
        r#"class.log = {}
        action.chop = { typed = "chop wood", then = "new(L, log), in(L, store)", tell = "{actor} {chop} a log." }
        cast.ivo = { in = "store", thread.stack = { when = "count(type(_, log), N), N > 12", say = "Enough!" } } # here"#,
        &["the thread \"stack\" never starts", "12 > 12"],
    );
}

#[test]
fn a_role_that_nobody_has() {
    check(
        r#"cast.ivo.autonomy = "reactive"
        thread.count = { role = "clerk", say = "Nine, ten." } # here"#,
        &["Nobody ever has the role clerk"],
    );
}

#[test]
fn a_place_that_the_role_never_comes_to() {
    check_with(
        &DryRun { seeds: 2, ..SHORT },
        r#"cast.ivo.role = "clerk"
        thread.count = { role = "clerk", in = "store", say = "Nine, ten." } # here"#,
        &["No clerk is ever in store"],
    );
}

#[test]
fn a_thread_that_always_loses_says_to_what() {
    check(
        r#"[cast.ivo]
        thread.drone = { binding = 100, rest = 0, do = [{ say = "*hums" }, { pause = 500 }] }
        thread.rest = { when = "tick > 60", say = "Enough." } # here"#,
        &["the thread \"rest\" never starts", "Give the thread \"drone\" a `binding` under 100"],
    );
}

#[test]
fn a_thread_that_loses_to_the_routine_says_what_to_change() {
    check(
        r#"day = {}
        cast.ivo.routine = { home = "shop", work = "store" }
        thread.sweep = { in = "shop", binding = 70, do = "wait" } # here
        cast.ivo.pace = 1"#,
        &["It lost to the daily routine", "Raise its `binding`, which is 70"],
    );
}

#[test]
fn a_thread_that_is_always_cut_short_says_by_what() {
    check(
        r#"thread.count = { in = "shop", do = [{ say = "One." }, { pause = 60 }, { say = "Two." }] } # here
        cast.ivo.thread.pace_about = { binding = 30, do = [{ go = "store" }, { go = "shop" }] }"#,
        &["the thread \"count\" never finishes", "taken out of its place by the thread \"pace about\""],
    );
}

#[test]
fn the_stand_in_tries_the_examples_of_intents_and_the_phrases_of_topics() {
    let findings = clean(
        r#"intent.flood.examples = ["how bad|deep was the flooding *", "was there a flood?"]
        topic.tides = ["high water"]
        [cast.ivo]
        response.flood = { on = "flood", say = "Up to here." }
        response.tides = { on = "tides", say = "At six." }
        response.age = { on = "ask_age", say = "Forty." }
        response.route = { on = "ask_way", say = "Follow your nose." }"#,
    );
    let [route] = &findings.untried[..] else { panic!("{findings:#?}") };
    assert!(route.message.contains("route"), "{route:?}");
}

#[test]
fn a_response_that_a_closer_one_hides() {
    check(
        r#"[cast.ivo]
        response.price = { hears = "price", say = "A penny." }
        response.haggle = { hears = "price", say = "Make me an offer." } # here"#,
        &["the response \"haggle\" never starts", "the response \"price\" is the closer answer", "`hears`"],
    );
}

#[test]
fn a_response_to_an_event_out_of_sight() {
    check(
        r#"action.crash = { in = "store", every = 20, tell = "A shelf comes down." }
        [cast.ivo]
        response.jump = { on = "crash", say = "What was that?" } # here"#,
        &["Ivo was not there to perceive it", "A shelf comes down."],
    );
}

#[test]
fn a_response_to_an_event_that_never_happens() {
    check(
        r#"action.crash = { in = "shop", when = "tick < 0", tell = "A shelf comes down." }
        [cast.ivo]
        response.jump = { on = "crash", say = "What was that?" } # here"#,
        &["The event that it answers never happens"],
    );
}

#[test]
fn a_thread_whose_step_is_refused_names_the_step_and_the_reason() {
    check(
        r#"thing.till = { is = ["container", "openable", "fixture"], in = "shop", facts = "locked" }
        [cast.ivo]
        thread.cash_up = { do = ["open till", { say = "A good day." }] } # here"#,
        &["the thread \"cash_up\" never finishes", "Ivo is refused \"open till\"", "locked"],
    );
}

#[test]
fn an_act_that_works_once_and_is_then_refused_again_and_again() {
    check(
        r#"thing.till = { is = ["container", "openable", "fixture"], in = "shop" }
        [cast.ivo]
        pace = 4
        thread.cash_up = { rest = 5, do = "open till" } # here"#,
        &["T0703", "Ivo is refused \"open till\"", "open"],
    );
}

const SPILLS: &str = r#"class.spill.is = "fixture"
    action.mop = { typed = "mop {Spill:spill}", by = "characters", then = "mopped(Spill)", tell = "{actor} {mop}." }
"#;
const MOPPING: &str = r#"duty.wet = { role = "cleaner", theory = "wet(X) :- type(X, spill), not mopped(X).", do = "mop {Thing}""#;

#[test]
fn a_duty_whose_work_is_never_seen() {
    check(
        &format!(
            r#"{SPILLS}thing.puddle = {{ is = "spill", in = "store" }}
            [cast.ivo]
            role = "cleaner"
            {MOPPING}, teach = false }} # here"#
        ),
        &["the duty \"wet\" never starts", "`wet(puddle)` holds", "rounds = true"],
    );
}

#[test]
fn a_lesson_whose_pupil_is_never_there() {
    check(
        &format!(
            r#"{SPILLS}thing.puddle = {{ is = "spill", in = "shop" }}
            cast.pia = {{ in = "store", role = "trainee", autonomy = "reactive", operational = "mopped/1" }}
            [cast.ivo]
            role = "cleaner"
            {MOPPING} }} # here"#
        ),
        &["the duty \"wet\" is never learned", "never meets the pupil \"pia\""],
    );
}

const UNLICENSED: &str = r#"action.stamp = { typed = "stamp", needs = "licensed(Actor)", then = "stamped", tell = "{actor} {stamp} it." }
    action.license = { typed = "license {Whom:character}", by = "players", then = "licensed(Whom)", tell = "{actor} {sign}." }
    cast.ivo.goal.paperwork.want = "stamped" # here
"#;

#[test]
fn a_goal_says_what_its_plan_lacks_although_the_stand_in_helps() {
    check(
        UNLICENSED,
        &["the goal \"paperwork\" is never attained", "licensed(ivo)", "with the stand-in player's help"],
    );
}

#[test]
fn a_story_test_says_that_a_player_is_meant_to_help() {
    clean(&format!(
        "{UNLICENSED}test.helped = {{ script = \"1 ada license ivo\", ticks = 90, finally = \"stamped\" }}"
    ));
}

#[test]
fn a_hint_that_can_never_be_given() {
    check(
        r#"thing.chest = { is = ["container", "openable", "fixture"], in = "shop" }
        cast.ivo = {}
        [problem.lid]
        solved = "open(chest)"
        hints = [
          { opinion = "it is not locked" },
          { opinion = "it is in the shop", when = "in(Me, store), in(Me, shop)" }, # here
        ]"#,
        &["a hint for \"lid\" is never given", "in(ivo, store)"],
    );
}

#[test]
fn a_puzzle_that_nothing_can_solve() {
    check(
        r#"thing.chest = { is = ["container", "fixture"], in = "shop" }
        action.wind = { typed = "wind chest", needs = "in(Actor, store), in(Actor, shop)", then = "wound(chest)", tell = "Click." }
        problem.spring.solved = "wound(chest)" # here"#,
        &["the puzzle \"spring\" is never solved", "`wound(chest)`"],
    );
}

#[test]
fn an_occasion_that_nobody_hears_of() {
    check_with(
        &DryRun { ticks: Some(200), ..SHORT },
        r#"day.length = 300
        cast.ivo = { autonomy = "reactive", routine.home = "shop" }
        cast.pia = { autonomy = "reactive", in = "store", routine.home = "store" }
        occasion.sale = { host = "ivo", place = "shop", time = "afternoon" } # here"#,
        &["nobody attends the occasion \"sale\"", "Nobody but its host has heard of it"],
    );
}

#[test]
fn a_beat_that_holds_up_its_scenario() {
    check(
        r#"cast.ivo.autonomy = "reactive"
        [scenario.day]
        opening.tell = "The shop opens."
        stocktake = { when = "in(ivo, store)", tell = "Boxes everywhere." } # here
        closing.tell = "The shop shuts.""#,
        &["the beat \"stocktake\" never starts, and holds up 1 later beat", "`in(ivo, store)`"],
    );
}

#[test]
fn a_character_who_only_fidgets() {
    check("[cast.ivo] # here", &["T0702", "\"ivo\" only fidgets"]);
}

#[test]
fn the_stand_in_talks_walks_asks_for_hints_and_solves_a_puzzle() {
    let findings = clean(
        r#"thing.coin.in = "shop"
        thing.chest = { is = ["container", "openable", "fixture"], in = "store" }
        problem.lid = { solved = "open(chest)", difficulty = "easy", hints = [{ fact = "lids lift" }, { fact = "it is not locked" }] }
        [cast.ivo]
        in = "store"
        response.price = { hears = "how much", say = "A penny." }
        response.paid = { on = "give coin to {Me}", say = "Thank you." }"#,
    );
    assert_eq!(findings.untried, []);
    assert!(findings.counts.iter().all(|count| count.happened == count.written), "{:?}", findings.counts);
    assert_eq!(findings.counts.iter().map(|count| count.written).sum::<usize>(), 5);
}

#[test]
fn what_needs_a_password_or_a_director_is_listed_and_is_no_warning() {
    let findings = clean(
        r#"cast.ivo.thread.gasp = { when = "dialled(safe)", say = "It's open!" }
        thing.safe = { is = "fixture", in = "shop" }
        action.dial = { typed = "dial {Code:number}", needs = "Code = 417", then = "dialled(safe)", tell = "Click." }
        role.auditor = {}
        thread.audit = { role = "auditor", say = "Hm." }"#,
    );
    let [gasp, audit] = &findings.untried[..] else { panic!("{findings:#?}") };
    assert!(
        gasp.written.ends_with("world.toml:4") && gasp.why.contains("only a player could think of"),
        "{gasp:?}"
    );
    assert!(audit.why.contains("a director"), "{audit:?}");
}

#[test]
fn the_loser_of_a_race_for_one_thing_is_listed_and_is_no_warning() {
    let findings = clean(
        r#"thing.prize = { is = "fixture", in = "shop" }
        action.bag = { typed = "bag prize", by = "characters", in = "shop", needs = "not bagged(_, prize)", then = "bagged(Actor, prize)", tell = "{actor} {win}." }
        cast.ivo.goal.win.want = "bagged(Me, prize)"
        cast.pia = { in = "store", goal.win = { want = "bagged(Me, prize)", when = "tick > 100" } }"#,
    );
    let [loser] = &findings.untried[..] else { panic!("{findings:#?}") };
    assert!(loser.written.ends_with("world.toml:7") && loser.why.contains("rivals"), "{loser:?}");
}

#[test]
fn it_stops_once_everything_has_happened_and_is_the_same_every_time() {
    let text = format!("{TWO_ROOMS}cast.ivo.thread.count.say = \"Nine, ten.\"");
    let (findings, _) = play(&text, &DryRun::default());
    assert_eq!((findings.runs, findings.ticks), (1, 301));
    let text = text + "\ncast.ivo.thread.bolt = { when = \"fear > 95\", say = \"Run!\" }";
    assert_eq!(play(&text, &SHORT).1, play(&text, &SHORT).1);
}

#[test]
fn its_length_comes_from_the_pack() {
    let ticks = |rest: &str| usual_ticks(&pack(&format!("{TWO_ROOMS}{rest}")));
    assert_eq!(ticks(""), 600);
    assert_eq!(
        ticks(
            "day.length = 900\ncast.ivo = {}\noccasion.sale = { host = \"ivo\", place = \"shop\", day = 3 }"
        ),
        2700
    );
    assert_eq!(ticks("scenario.day = { one.at = 1000, two.after = 200 }"), 1800);
    assert_eq!(ticks("cast.ivo.thread.late = { when = \"tick > 5000\", say = \"Late.\" }"), 5600);
    assert_eq!(ticks("scenario.day.one.at = 4000000000"), MAX_TICKS);
}

#[test]
fn watching_a_story_test_changes_nothing_and_gives_its_coverage() {
    let request = Request::of("pyramid");
    let (loaded, name) = (load(&request).unwrap(), "the_wall_opens".into());
    let (test, mut coverage) =
        (StoryTest::load(&request, &loaded.tests[&name]).unwrap(), Coverage::new(&loaded));
    let told = |trial: troupe_sim::story_test::Trial| {
        Vec::from_iter(trial.story.iter().map(|event| story::jsonl(event)))
    };
    assert_eq!(told(test.run_covered(1, &name, &mut coverage)), told(test.run(1)));
    let missed = Vec::from_iter(coverage.missed().into_iter().map(|finding| finding.message));
    assert!(missed.contains(&"the response \"curse\" never starts".into()), "{missed:?}");
    assert!(!missed.iter().any(|message| message.contains("wall_opens")), "{missed:?}");
}

#[track_caller]
fn check_sample(request: &Request) {
    let findings = DryRun::default().play(request, &load(request).unwrap(), &mut |_| {}).unwrap();
    assert_eq!(findings.warnings, [], "{}", request.world.display());
}

fn check_starter(files: &starter::Files) {
    let folder = tempfile::tempdir().unwrap();
    starter::write(files, folder.path()).unwrap();
    check_sample(&Request::of(folder.path()));
}

#[test]
fn a_new_world_is_clean() {
    check_starter(&starter::small());
}

#[test]
#[ignore = "it plays every sample for days; .ci/slow runs it"]
fn every_sample_is_clean() {
    built_in_worlds().into_iter().for_each(|world| check_sample(&Request::of(world)));
    check_starter(&starter::crowd(2, 6));
    check_starter(&starter::town(12, Seed(4)));
}

#[test]
fn a_stuck_goal_names_what_the_character_does_not_plan_with() {
    let goal = "cast.una.goal.g.want = 'rung(shop)' # here\n";
    let ring = |keys: &str| {
        format!("{goal}action.ring = {{ typed = 'ring', then = 'rung(shop)', tell = 'Ding.', {keys} }}")
    };
    check(&ring("plan = false"), &["The action \"ring\" would bring that about, but it has `plan = false`"]);
    check(&ring("secret = true"), &["it is `secret`"]);
    check(&ring("in = 'store'"), &["it is known only in \"store\""]);
    let held = "\nthing.bell.in = 'olaf'\ncast.olaf.autonomy = 'reactive'\ncast.una.independence = true";
    check(
        &(ring("needs = 'holds(Actor, bell)'") + held),
        &["It will not ask Olaf, because it has `independence`"],
    );
}

#[test]
fn a_goal_that_needs_no_plan() {
    check(
        "cast.una.thread.hum.say = 'Hm.'\ncast.una.goal.g.want = 'in(Me, shop)' # here",
        &["was so already at tick"],
    );
}

#[test]
fn a_goal_that_lacks_what_is_true_and_a_test_that_fails() {
    check(
        "cast.una.goal.g.want = 'fed(Me)' # here
        cast.una.knows.places = 'store'
        thing.pump = { is = 'fixture', in = 'store' }
        action.oil = { when = 'tick > 3', plan = false, in = 'store', then = 'oiled(pump)', tell = 'Drip.' }
        action.fill = { typed = 'fill', needs = 'oiled(pump)', then = 'fed(Actor)', tell = 'Splash.' }",
        &["It is true in the world, but \"una\" has not seen it or been told."],
    );
    let more = "thread.hum = { when = 'fear > 95', say = 'Hm.' }\ncast.una = {}\ntest.t = { ticks = 5, must = 'Hm.' }";
    let (_, warnings) = play(&format!("{TWO_ROOMS}{more}"), &SHORT);
    assert!(warnings.iter().any(|warning| warning.contains("T0704 the test \"t\" fails")), "{warnings:#?}");
}
