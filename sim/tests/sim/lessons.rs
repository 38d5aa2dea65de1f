//! Teaching and learning, in one small room.

use troupe_authoring::character::{Character, without_entry};
use troupe_authoring::{LoadError, LoadedPack};
use troupe_diagnostics::Code;
use troupe_model::Seed;
use troupe_sim::{Party, Sim};

use crate::harness::{Play, deeds, duties, pack, played, real_time, try_load};

const ROOM: &str = r#"
    start = "room"
    place.room.exits.out = "yard"
    place.yard.exits.in = "room"
    class = { desk.is = "fixture", bin.is = ["fixture", "container"], sock = {} }
    thing.desk = { is = "desk", in = "room" }
    thing.lost_box = { is = "bin", in = "room", name = "lost box" }
    thing.own_bag = { is = "bin", in = "room", name = "own bag" }
    thing.sock = { is = "sock", in = "room", facts = "colour(red), weight(2)" }
    action.litter = { in = "room", every = 60, then = "new(S, sock), in(S, room), colour(S, red), weight(S, 3)", tell = "A sock falls." }
    cast.pip.role = "trainee"
    stock.voice.idle = []
"#;

const STRAY: &str = "stray(X) :- in(X, room), not type(X, desk), not type(X, bin).";

fn teacher(id: &str, status: i32, theory: &str, more: &str) -> String {
    format!(
        "[cast.{id}]\nrole = 'cleaner'\nstatus = {status}\n[cast.{id}.duty.stray]\nrole = 'cleaner'\ntheory = '{theory}'\n{more}\n"
    )
}

fn into(bin: &str) -> String {
    format!("do = ['take {{Thing}}', 'put {{Thing}} in {bin}']")
}

#[track_caller]
fn room(more: &str, set: &[&str]) -> LoadedPack {
    try_load(&[("room.toml", ROOM), ("more.toml", more)], set).unwrap_or_else(|error| panic!("{error}"))
}

fn rule(sim: &Sim, who: &str) -> Option<String> {
    Some(duties(sim, who).get("stray")?.theory.clone())
}

#[test]
fn an_untyped_variable_climbs_no_higher_than_things_so_nobody_is_tidied_away() {
    let (sim, story) = played(&room(&teacher("ann", 1, STRAY, &into("lost_box")), &[]), 1, 400, "1 ada wait");
    let duty = &duties(&sim, "pip")["stray"];
    assert_eq!((duty.theory.as_str(), duty.ranges["X"].as_str()), (STRAY, "thing"));
    let taken = deeds(&story, "pip", &["take"]);
    assert!(taken.len() > 2 && taken.iter().all(|deed| deed.starts_with("take(sock")), "{taken:?}");
    assert!(
        story.iter().all(|event| event.target.is_none() || event.source != "duty" || event.act == "claim")
    );
    assert!(story.iter().all(|event| event.act != "claim" || event.ids()[0].starts_with("sock")));
}

#[test]
fn false_teaching_gives_a_false_rule_and_arithmetic_is_kept() {
    let theory = "stray(X) :- in(X, room), light(X). light(X) :- weight(X, W), W * 2 < 5.";
    let world = room(&teacher("ann", 1, theory, &into("lost_box")), &[]);
    let (sim, story) = played(&world, 1, 300, "");
    assert_eq!(rule(&sim, "pip").unwrap(), "stray(X) :- in(X, room), weight(X, W), W * 2 < 5.");
    // The socks that fall are too heavy for that rule, stray though they are.
    assert!(deeds(&story, "pip", &["take"]).iter().all(|deed| deed.starts_with("take(sock,")));
    assert!(story.iter().any(|event| event.act == "litter"));
}

#[test]
fn teachers_who_disagree_are_settled_by_status_and_values_and_the_loser_is_remembered() {
    let honest = teacher("ann", 2, STRAY, &format!("appeals_to = 'honesty'\n{}", into("lost_box")));
    let both = honest + &teacher("bob", 1, STRAY, &into("own_bag"));
    let cases: [(&[&str], &str, &str, &str); 3] = [
        (&[], "ann", "bob", "lost_box"),
        (&["bob.status=3"], "bob", "ann", "own_bag"),
        (&["bob.status=3", "pip.values.honesty=2"], "ann", "bob", "lost_box"),
    ];
    for (set, winner, loser, bin) in cases {
        for seed in 1..=4 {
            let (sim, story) = played(&room(&both, set), seed, 600, "");
            let duty = &duties(&sim, "pip")["stray"];
            let teachers =
                [duty, &duty.overruled[0]].map(|lesson| lesson.taught.as_ref().unwrap().by.as_str());
            assert_eq!(teachers, [winner, loser], "{set:?}, seed {seed}");

            let settled = story.iter().rposition(|event| event.act == "learn").unwrap();
            let put = deeds(&story[settled..], "pip", &["put"]);
            assert!(
                put.len() > 1 && put.iter().all(|deed| deed.ends_with(&format!("{bin})"))),
                "{set:?}: {put:?}"
            );
        }
    }
}

#[test]
fn two_trainees_end_with_different_definitions_and_orders_of_one_role() {
    let world = teacher("ann", 1, STRAY, "do = ['touch {Thing}', 'take {Thing}', 'put {Thing} in lost_box']")
        + &teacher("bob", 1, STRAY, "do = ['take {Thing}', 'touch {Thing}', 'put {Thing} in lost_box']")
        + "[cast.bob.duty.dusty]\nrole = 'cleaner'\ntheory = 'dusty(X) :- type(X, desk).'\ndo = 'push {Thing}'\n\
           [cast.una]\nrole = 'trainee'\nfacts = 'apprenticed(bob)'";
    let (sim, story) = played(&room(&world, &["pip.facts=apprenticed(ann)"]), 1, 700, "");
    let concepts = |who| Vec::from_iter(duties(&sim, who).into_keys().map(|concept| concept.to_string()));
    assert_eq!((concepts("pip"), concepts("una").len()), (vec!["stray".into()], 2));
    for (who, order) in [("pip", ["touch", "take", "put"]), ("una", ["take", "touch", "put"])] {
        let done = deeds(&story, who, &order);
        assert!(
            done.len() >= 3 && done.iter().zip(order.iter().cycle()).all(|(deed, act)| deed.starts_with(act)),
            "{done:?}"
        );
    }
    assert_eq!(
        (deeds(&story, "pip", &["push"]).len(), deeds(&story, "una", &["push"]).is_empty()),
        (0, false)
    );
}

#[test]
fn a_lesson_that_is_broken_off_teaches_nothing_and_is_taken_up_again() {
    let world = room(&teacher("ann", 1, STRAY, &into("lost_box")), &[]);
    let (_, calm) = played(&world, 1, 60, "");
    let first_words = calm.iter().find(|event| event.act == "explain").unwrap().tick.0;
    let away = format!("{first_words} director pip go yard\n90 director pip go room");
    let elsewhere_in_mind =
        format!("{first_words} director pip autonomy puppet for 30\n{first_words} director pip do idle_off");
    let distracted = room(
        &format!(
            "{}[cast.pip.behaviour.idle_off]\ndo = ['sigh', 'sigh']",
            teacher("ann", 1, STRAY, &into("lost_box"))
        )
        .replace("cast.pip.", "stock."),
        &[],
    );
    for (world, script) in [(&world, away), (&distracted, elsewhere_in_mind)] {
        let (sim, story) = played(world, 1, 38, &script);
        assert_eq!(
            (rule(&sim, "pip"), deeds(&story, "pip", &["learn", "take"]).len()),
            (None, 0),
            "{script}"
        );
        let (sim, story) = played(world, 1, 400, &script);
        assert_eq!(
            (rule(&sim, "pip").as_deref(), deeds(&story, "ann", &["teach"]).len()),
            (Some(STRAY), 2),
            "{script}"
        );
    }
}

#[test]
fn a_learner_becomes_a_teacher() {
    let world =
        teacher("ann", 1, "stray(X) :- loose(X), type(X, sock). loose(X) :- in(X, room).", &into("lost_box"))
            + "[cast.una]\nfacts = 'apprenticed(pip)'";
    let (sim, story) = played(&room(&world, &[]), 1, 500, "");
    let duty = &duties(&sim, "una")["stray"];
    assert_eq!(
        (duty.theory.as_str(), duty.taught.as_ref().unwrap().by.as_str()),
        ("stray(X) :- in(X, room), type(X, sock).", "pip")
    );
    assert!(
        story.iter().any(|event| event.actor.as_deref() == Some("pip")
            && event.text.contains("any sock that is in the room"))
    );
    assert!(!deeds(&story, "una", &["put"]).is_empty());
}

#[test]
fn a_player_teaches_by_telling_or_by_showing() {
    let ways: [&[&str]; 5] = [
        &["then take it", "then put it in the lost box"],
        &["then put the sock in the lost box"],
        &["then take it and put it in the lost box"],
        &["tell pip pick it up, then put it in the lost box"],
        &["take sock", "put sock in lost box"],
    ];
    for how in ways {
        let mut play = Play::with(&room("", &[]), real_time(1), &["ada"]);
        for line in [
            "teach pip tidying up with the sock as cleaner",
            "because it is a red sock and it is not in a bin",
        ]
        .iter()
        .chain(how)
        {
            play.reply(line);
            play.wait(4);
        }
        let said = play.reply("that is all") + &play.wait(130);
        assert!(said.to_lowercase().contains("any sock that is red and not in a bin"), "{said}");
        let duty = &duties(&play.sim, "pip")["tidying_up"];
        assert_eq!((duty.role.as_str(), duty.taught.as_ref().unwrap().by.as_str()), ("cleaner", "ada"));
        assert!(deeds(&play.story(), "pip", &["put"]).contains(&"put(sock_1, lost_box)".into()), "{said}");
    }
}

#[test]
fn a_pupil_says_what_it_cannot_follow_or_cannot_see() {
    let cases = [
        ("because it is blue", "the sock is blue"),
        ("because of the wombats", "what is special about it"),
        ("because its red or blue", "what am I to do with one"),
        ("then put it in the crate", "I don't know of any crate"),
    ];
    for (reason, answer) in cases {
        let mut play = Play::with(&room("", &[]), real_time(1), &["ada"]);
        let said: String = ["teach pip tidying with sock", reason, "end lesson"]
            .map(|line| play.reply(line) + &play.wait(8))
            .concat();
        assert!(said.contains(answer), "{said}");
        assert!(duties(&play.sim, "pip").is_empty() && !play.holds("was_taught(pip, tidying, ada)"));
    }
}

#[test]
fn a_pupil_has_the_packs_colours_and_phrases_and_the_narrators_grammar() {
    let pack = room(
        "lexicon.colour = 'teal'\nphrasebook.rule_is = '{Thing} looks {Properties}'\nclass.uniform = {}",
        &[],
    );
    let cases = [
        ("because it is teal", "the sock looks teal"),
        ("because it is blue", "what is special about it"),
        ("because it is a uniform", "the sock looks a uniform"),
    ];
    for (reason, answer) in cases {
        let mut play = Play::with(&pack, real_time(1), &["ada"]);
        let said: String = ["teach pip tidying with sock", reason, "end lesson"]
            .map(|line| play.reply(line) + &play.wait(8))
            .concat();
        assert!(said.contains(answer), "{said}");
    }
}

#[test]
fn a_pupil_reads_a_list_of_things_as_the_world_does() {
    let mut play = Play::with(&room("thing.rag.in = 'room'", &[]), real_time(1), &["ada"]);
    for line in
        ["teach pip tidying with sock", "because it is red", "then examine it and the rag", "that is all"]
    {
        play.reply(line);
        play.wait(4);
    }
    play.wait(130);
    assert!(deeds(&play.story(), "pip", &["examine"]).contains(&"examine(rag)".into()));
}

#[test]
fn a_concept_does_not_merge_with_a_predicate_of_the_same_name() {
    let ann = teacher("ann", 1, "stray(X) :- stray(X), colour(X, red).", &into("lost_box"));
    let socks = "[thing.blue]\nin = 'room'\nfacts = 'stray, colour(blue)'\n[thing.red]\nin = 'room'\nfacts = 'stray, colour(red)'";
    let (sim, story) = played(&room(&(ann + socks), &["pip.operational=stray/1"]), 1, 400, "");
    assert_eq!(rule(&sim, "pip").unwrap(), "stray(X) :- stray(X), colour(X, red).");
    // Nor is it taken out of the box to be put back, though the rule still holds of it.
    assert_eq!(["ann", "pip"].map(|who| deeds(&story, who, &["take"])).concat(), ["take(red, room)"]);
}

#[test]
fn a_new_teacher_with_an_old_ones_id_is_somebody_else() {
    let brought = teacher(
        "pip",
        0,
        STRAY,
        &format!("taught = {{ by = 'ann', name = 'Old Ann', status = 5 }}\n{}", into("own_bag")),
    );
    let brought = brought.replace("[cast.pip]\nrole = 'cleaner'\nstatus = 0\n", "").replace("cast.pip.", "");
    let files = [
        ("room.toml", ROOM.into()),
        ("pip.toml", format!("character = 'pip'\nautonomy = 'reactive'\n{brought}")),
        ("ann.toml", teacher("ann", 1, STRAY, &into("lost_box"))),
    ];
    let (sim, _) = played(&try_load(&files, &[]).unwrap(), 1, 100, "");
    let duty = &duties(&sim, "pip")["stray"];
    assert_eq!(
        [duty, &duty.overruled[0]].map(|lesson| lesson.taught.as_ref().unwrap().name.as_str()),
        ["Old Ann", "Ann"]
    );
}

#[test]
fn a_character_opens_doors_and_explores_to_find_where_a_thing_goes() {
    let shed = "[place.shed]\nexits.out = 'yard'\n[thing.gate]\nis = 'door'\n[thing.crate]\nis = 'bin'\nin = 'shed'\n";
    let ann = teacher("ann", 1, STRAY, "do = ['take {Thing}', { go = 'crate' }, 'put {Thing} in crate']");
    let files = [
        ("room.toml", format!("{ROOM}\nplace.yard.exits.shed = {{ to = 'shed', door = 'gate' }}")),
        ("more.toml", ann + shed),
    ];
    let (_, story) = played(&try_load(&files, &[]).unwrap(), 1, 200, "");
    assert_eq!(
        deeds(&story, "ann", &["open", "teach"])[..2],
        ["open(gate)", "teach(pip, stray, sock, cleaner)"]
    );
    assert!(story.iter().any(|event| event.act == "put" && event.place == "shed"));
}

#[test]
fn durable_lessons_survive_the_death_of_a_host_at_any_moment() {
    let world = room(&teacher("ann", 1, STRAY, &into("lost_box")), &[]);
    for seed in 0..6 {
        let (mut play, mut dice) = (Play::with(&world, real_time(seed), &[]), Seed(seed).dice("faults"));
        while play.now() < 150 {
            play.wait(1 + dice.below(9) as u64);
            play.sim.restart(Party::Host(0)).unwrap();
            play.sim.settle();
            let is_told = !deeds(&play.story(), "pip", &["learn"]).is_empty();
            assert_eq!(rule(&play.sim, "pip").is_some(), is_told, "seed {seed} at {}", play.now());
        }
        assert_eq!(deeds(&play.story(), "pip", &["learn"]), ["learn(stray, ann)"], "seed {seed}");
    }
}

#[test]
fn what_is_forgotten_is_not_done_until_it_is_taught_afresh() {
    let world = room(&teacher("ann", 1, STRAY, &into("lost_box")), &[]);
    let (sim, story) = played(&world, 1, 600, "200 director pip forget stray");
    let (before, after) = story.split_at(story.partition_point(|event| event.tick.0 <= 200));
    assert!(!deeds(before, "pip", &["take"]).is_empty());
    let after = deeds(after, "pip", &["unlearn", "learn", "take"]);
    assert_eq!(after[..2], ["unlearn(stray, ann)", "learn(stray, ann)"]);
    assert_eq!((rule(&sim, "pip").as_deref(), after[2].starts_with("take")), (Some(STRAY), true));
}

#[test]
fn every_kind_of_step_survives_a_lesson_and_an_export() {
    let steps = r#"
        when = "type(Bin, bin)"
        rest = 7
        binding = 90
        do = [
          { say = ["Aha, {Thing}.", "*stoops"] }, { go = "{Thing}" }, { act = ["take {Thing}", "touch {Thing}"] }, { pause = 2 },
          { if = "colour(Thing, red)", then = "put {Thing} in {Bin}", else = { fact = "it is \"odd\"" } },
          { await = ["assent", "give {Thing} to {Me}"], within = 3, else = { call = "thanks" } },
          { act = "stop saying {Line}", line = "farewell" }, { roam = "true" },
        ]"#;
    let learned = |file: &str| {
        let world = try_load(&[("room.toml", ROOM), ("who.toml", file)], &[])
            .unwrap_or_else(|error| panic!("{error}\n{file}"));
        assert!(world.doubts.is_none(), "{}", world.doubts.unwrap());
        let (sim, _) = played(&world, 1, 120, "");
        let mut character = Character::default();
        character.inside = sim.mind("pip").unwrap().export(character.inside);
        character.to_toml(&"pip".into()).unwrap()
    };
    let exported = learned(&teacher("ann", 1, STRAY, steps));
    assert_eq!(learned(&exported), exported);
    for kept in [
        "\"*stoops\"",
        "go = \"{Thing}\"",
        "pause = 2",
        "give {Thing} to {Me}",
        "line = \"farewell\"",
        "roam",
        "rest = 7",
        "type(Bin, bin)",
    ] {
        assert!(exported.contains(kept), "{kept} is not in\n{exported}");
    }
    let commented = format!("# Mine.\r\n{}", exported.replace('\n', "\r\n"));
    assert_eq!(
        without_entry(&commented, "duty", "stray").unwrap(),
        "# Mine.\r\nformat = 1\r\ncharacter = \"pip\"\r\npronoun = \"they\"\r\nlook = []\r\n"
    );
}

#[test]
fn a_mistake_in_a_duty_is_located() {
    let cases = [
        (Code::RuleSyntax, "stray(X) :- in(X room).", "do = 'sigh'"),
        (Code::Missing, "strey(X) :- in(X, room).", "do = 'sigh'"),
        (Code::Endless, "stray(X) :- lost(X). lost(X) :- lost(X), in(X, room).", "do = 'sigh'"),
        (Code::UnknownName, "stray(X) :- in(X, rooom).", "do = 'sigh'"),
        (Code::UnknownPredicate, "stray(X) :- lost(X).", "do = 'sigh'"),
        (Code::UnknownName, STRAY, "do = 'put {Thing} in lost_bax'"),
        (Code::Unbound, STRAY, "do = 'take {It}'"),
        (Code::UnknownAct, STRAY, "do = 'juggle {Thing}'"),
    ];
    for (code, theory, steps) in cases {
        let Err(LoadError::Mistakes(report)) =
            try_load(&[("room.toml", ROOM), ("more.toml", &teacher("ann", 1, theory, steps))], &[])
        else {
            panic!("{theory} {steps} was accepted");
        };
        let line = if theory == STRAY { 7 } else { 6 };
        assert!(
            matches!(report.diagnostics(), [only] if only.mistake.code == code && only.line == line),
            "{report}"
        );
    }
}

#[test]
fn spatial_relations_reach_through_containers_and_classes_inherit_from_several_parents() {
    let world = r#"
        place.room = {}
        class = { red.facts = "colour(red)", box = { is = ["container", "red"] }, shelf = { is = ["surface", "fixture"] } }
        thing = { shelf = { is = "shelf", in = "room" }, box = { is = "box", in = "shelf" }, pin.in = "box", mat.in = "room" }
        [action.check]
        typed = "check"
        needs = """above(pin, shelf), below(shelf, box), on(box, shelf), not on(pin, shelf), inside(pin, room), not above(mat, shelf),
          outside(mat, box), not outside(pin, shelf), colour(box, red), type(box, container), type(box, red), fixed(shelf)"""
        tell = "All true."
    "#;
    assert_eq!(Play::with(&pack(world), real_time(0), &["ada"]).reply("check"), "All true.");
}
