//! Reading a mind's memory from outside: conditions, interviews, chains of tellers, and a character's past.

use serde_json::Value;
use troupe_authoring::character::Character;
use troupe_authoring::{LoadedPack, Request, load};
use troupe_mind::MindSpec;
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::recollection::{Episode, Interview, Source, Teller, Testimony};
use troupe_model::{Id, Tick};
use troupe_sim::story_test::StoryTest;
use troupe_sim::tellers::{Chain, End, behind_testimony, trace};
use troupe_sim::{Party, Rerun, Sim, explain};

use crate::harness::{check_replayable, folder, journal, lockstep, pack, played, rerun, try_load};

/// Three rooms in a row, and people who stay put and chat with whoever comes.
pub const HAMLET: &str = r#"
    start = "yard"
    place = { yard.exits.east = "shop", shop.exits = { west = "yard", east = "mill" }, mill.exits.west = "shop" }
    thing.bell = { in = "mill", known = "The bell was cast in Leeds." }
    cast.nan.name = "Nan"
    cast.nan.in = "yard"
    cast.nan.pronoun = "she"
    cast.tom.name = "Tom"
    cast.tom.in = "shop"
    cast.tom.pronoun = "he"
    cast.wyn.name = "Wyn"
    cast.wyn.in = "mill"
    cast.wyn.pronoun = "she"
    stock.voice.idle = "*hums"
    stock.repeats = 0
    stock.behaviour.natter = { is = "impulse", when = "nonvar(Who), type(Who, character), not engaged(Who), not invited(_, _, _)", rest = 120, do = { call = "invite" } }
    action.smash = { typed = "break the window", is = "shameful", tell = "{actor} {break} the window." }
    action.elope = { typed = "get engaged", is = "secret", tell = "{actor} {get} engaged." }
"#;

/// Ada breaks the window in front of Nan, who tells Tom, who tells Wyn.
pub const GOSSIP: &str = "5 ada break the window\n20 director nan go shop\n300 director tom go mill\n";

/// Nan breaks it with nobody by, and would put the blame on Wyn.
pub const LIAR: &str = "cast.nan.lies = 'blame'\ncast.nan.toward.wyn.relation = 'adversary'\n\
    cast.nan.past.called.wyn = 'Wyn'\n\
    cast.nan.thread.smash = { when = 'tick < 30', rest = 9000, binding = 99, do = 'break the window' }";

/// Ada asks her about it in the shop.
pub const LYING: &str = "40 director nan go shop\n58 ada east\n60 ada nan, did you break the window?\n";

pub fn hamlet(more: &str) -> LoadedPack {
    pack(&format!("{more}\n{HAMLET}"))
}

fn inquiry(who: &str, words: &str, listener: Option<&str>) -> Inquiry {
    let interview =
        Interview { words: words.into(), listener: listener.map(Id::from), ..Interview::default() };
    Inquiry { interview: Some(interview), ..Inquiry::of(who) }
}

pub fn ask(minds: &Rerun, who: &str, words: &str, listener: Option<&str>) -> (Testimony, Option<Chain>) {
    let portrait = minds.portrait(&inquiry(who, words, listener)).unwrap();
    let chain = behind_testimony(&portrait, &mut |id| minds.portrait(&Inquiry::of(id)).map(|found| *found));
    (portrait.testimony.unwrap(), chain)
}

#[test]
fn conditions_read_what_was_seen_heard_and_felt() {
    let loaded = hamlet(
        "rules.sore = 'sore(Me, Who) :- liking(Me, Who, N), N < 0.'\n\
         thread.snub = { when = 'sore(Me, Who), remembers(Me, Who, kick)', rest = 9000, binding = 99, say = 'Brute.' }",
    );
    let (sim, story) = played(&loaded, 1, 600, &format!("{GOSSIP}8 ada kick nan"));
    let snubs = story.iter().filter(|event| event.text.contains("Brute."));
    assert_eq!(
        Vec::from_iter(snubs.map(|event| (event.actor.as_deref(), event.tick.0 > 8))),
        [(Some("nan"), true)]
    );
    let values = |condition: &str| {
        let proofs = sim.prove(&loaded.compiled.definitions.theory, &condition.parse().unwrap()).unwrap();
        Vec::from_iter(proofs.iter().map(|proof| proof.get("X").unwrap().to_string())).join(" ")
    };
    assert_eq!(values("remembers(X, ada, smash)"), "nan");
    assert_eq!(values("believes(X, did(ada, smash))"), "nan tom wyn");
    assert_eq!(values("heard(Who, did(ada, smash), Teller), X = [Who, Teller]"), "[tom, nan] [wyn, tom]");
    assert_eq!(values("heard_of(wyn, ada, X)"), "tom");
    assert_eq!(values("count(knows_of(_, ada), X)"), "3");
    assert_eq!(values("familiarity(wyn, nan, X)"), "0");
    assert_eq!(values("familiarity(wyn, X, N), N > 0"), "tom");
    assert_eq!(values("trust(nan, X, N), N < 0"), "ada");
    assert_eq!(values("habit(X, ada, smash)"), "");
}

#[test]
fn the_world_cannot_read_a_mind_even_through_a_rule() {
    let sore = "rules.sore = 'sore(A, B) :- liking(A, B, N), N < 0.'";
    for (more, message) in [
        (
            "action.x = { typed = 'x', needs = 'trust(Actor, nan, 1)', tell = 'X.' }",
            "only a mind knows `trust`",
        ),
        (
            "action.x = { typed = 'x', needs = 'sore(nan, Actor)', tell = 'X.' }",
            "`liking`, on which `sore` rests",
        ),
        ("rules.perceives = 'perceives(A, B) :- knows_of(A, B).'", "only a mind knows `knows_of`"),
    ] {
        let error =
            try_load(&[("world.toml", format!("{more}\n{sore}\n{HAMLET}"))], &[]).err().unwrap().to_string();
        assert!(error.contains(message) && error.contains("world.toml:1:"), "{error}");
    }
}

#[test]
fn a_pack_keeps_its_own_predicate_of_such_a_name() {
    let own = "facts = 'trust(wyn, tom, 7)'\naction.x = { typed = 'x', needs = 'trust(wyn, tom, 7)', tell = 'Trusted.' }\n\
               cast.nan.thread.y = { when = 'trust(Me, _, _) ; trust(Me, tom, _)', binding = 99, say = 'Wrong.' }";
    let (_, story) = played(&hamlet(own), 1, 40, "3 ada x");
    let has = |words| story.iter().any(|event| event.text.contains(words));
    assert!(has("Trusted.") && !has("Wrong."));
}

#[test]
fn a_story_test_reads_memories_at_its_end() {
    let fault = |condition: &str| {
        let test =
            format!("test.t = {{ script = '5 ada break the window', ticks = 12, finally = '{condition}' }}");
        let folder = folder(&[("world.toml", format!("{test}\n{HAMLET}"))]);
        let request = Request::of(folder.path());
        StoryTest::load(&request, &load(&request).unwrap().tests[0]).unwrap().run(1).fault
    };
    assert_eq!(fault("remembers(nan, ada, smash), not knows_of(tom, ada)"), None);
    assert_eq!(fault("knows_of(tom, ada)").unwrap(), "`knows_of(tom, ada)` does not hold at the end");
    assert!(fault("not knows_of(tomm, ada)").unwrap().contains("nothing in this test is named \"tomm\""));
}

#[test]
fn an_interview_gives_the_chain_of_tellers_and_changes_nothing() {
    let journal = journal(&hamlet(""), 1, 600, GOSSIP);
    let (mut minds, question) = (Rerun::new(None), "who broke the window?");
    // A rerun fails at the first act that differs from the journal's.
    for (at, entry) in journal.into_iter().enumerate() {
        if minds.feed(entry).unwrap() && at % 16 == 0 {
            for who in ["nan", "tom", "wyn"] {
                let before = minds.portrait(&Inquiry::of(who)).unwrap();
                ask(&minds, who, question, None);
                ask(&minds, who, "I kicked Wyn. What's the news?", (who != "nan").then_some("nan"));
                assert_eq!(minds.portrait(&Inquiry::of(who)).unwrap(), before);
            }
        }
    }
    for (who, tellers) in [("nan", &[][..]), ("tom", &["nan"]), ("wyn", &["nan", "tom"])] {
        let (said, chain) = ask(&minds, who, question, None);
        assert!(said.knows && said.text.contains("Ada broke the window"), "{said:?}");
        let chain = chain.unwrap();
        assert_eq!(
            (Vec::from_iter(chain.chain.iter().map(Id::as_str)), chain.end),
            (tellers.to_vec(), End::Witness)
        );
    }
    let (said, chain) = ask(&minds, "wyn", "did Ada get engaged?", None);
    assert!(!said.knows && !said.text.is_empty() && chain.is_none(), "{said:?}");
    assert!(ask(&minds, "nan", "tell me about the bell", None).0.text.contains("Leeds"));
    assert!(
        minds
            .portrait(&inquiry("nan", question, Some("nobody")))
            .unwrap_err()
            .contains("No character or player")
    );
}

#[test]
fn an_interviewer_hears_the_truth_and_anybody_else_what_they_would_be_told() {
    // Tom overhears Nan's answer, since no chat has his attention yet.
    let script =
        "35 ada get engaged\n37 ada east\n40 director nan go shop\n42 ada nan, did you break the window?";
    let minds = rerun(&journal(&hamlet(LIAR), 1, 90, script), None, 90);
    let (honest, _) = ask(&minds, "nan", "did you break the window?", None);
    assert!(honest.text.contains("I broke the window") && honest.lie.is_none(), "{honest:?}");
    let (lie, _) = ask(&minds, "nan", "did you break the window?", Some("Tom"));
    assert!(lie.text.contains("Wyn broke the window"), "{lie:?}");
    assert_eq!(lie.lie.unwrap(), "to hide a deed: break the window");
    assert!(ask(&minds, "nan", "did Ada get engaged?", None).0.knows);
    assert!(!ask(&minds, "nan", "did Ada get engaged?", Some("wyn")).0.knows);

    let chain = ask(&minds, "tom", "who broke the window?", None).1.unwrap();
    assert_eq!((&chain.chain[..], chain.end), (&["nan".into()][..], End::Liar));
    let shown = explain::moment(&minds.portrait(&Inquiry::of("nan")).unwrap());
    for part in [
        "\"I broke the window.\" Did it at tick ",
        "It is a secret.",
        "Its lies:",
        ", to hide a deed",
        "adversary",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn why_cites_the_occasions_of_a_habit_and_the_cause_of_a_grudge() {
    let script = "5 ada kick nan\n310 ada kick nan\n620 ada kick nan";
    let minds = rerun(&journal(&hamlet(""), 1, 625, script), Some("nan"), 625);
    let shown = explain::moment(&minds.portrait(&Inquiry::of("nan")).unwrap());
    for part in [
        "\"Ada kicked me\", on 3 occasions:",
        "Witnessed it at tick 310 (event ",
        "Against: \"Ada kicked me.\"",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn a_chain_says_where_it_breaks_off() {
    let believer = |id: &str, teller: &str| {
        let teller = Teller { id: teller.into(), name: teller.into(), is_player: teller == "ada" };
        let told = Episode {
            source: Source::Told,
            teller: Some(teller),
            learned: Some(Tick(1)),
            ..Episode::default()
        };
        Portrait { character: id.into(), episodes: vec![told], ..Portrait::default() }
    };
    for (second, end, tellers) in [
        ("ada", End::Player, "ada tom"),
        ("nan", End::Cycle, "tom"),
        ("wyn", End::Forgotten, "wyn tom"),
        ("bot", End::Unavailable, "bot tom"),
    ] {
        let nan = believer("nan", "tom");
        let chain = trace(&nan, &nan.episodes[0], &mut |id| match id.as_str() {
            "tom" => Ok(believer("tom", second)),
            "wyn" => Ok(Portrait::default()),
            _ => Err("It is an outside mind.".into()),
        });
        let found = Vec::from_iter(chain.chain.iter().map(Id::as_str)).join(" ");
        assert_eq!((chain.end, found.as_str(), chain.steps.len()), (end, tellers, 3));
    }
}

/// The sections of a checkpoint that hold what the character remembers.
fn memory(sim: &Sim, who: &str) -> [Value; 3] {
    let stored: Value = serde_json::from_slice(&sim.mind(who).unwrap().checkpoint().unwrap()).unwrap();
    ["episodes", "bonds", "calendar"].map(|name| stored["sections"][name].clone())
}

#[test]
fn memory_is_the_same_after_crashes_and_from_any_older_checkpoint() {
    let (loaded, script) = (hamlet(LIAR), format!("35 ada kick nan\n{LYING}"));
    let (calm, _) = played(&loaded, 1, 120, &script);
    let expected = ["nan", "tom"].map(|who| memory(&calm, who));
    assert!(expected.iter().all(|[episodes, bonds, _]| episodes.is_array() && bonds.is_array()));

    let (mut crashed, _) = check_replayable(&loaded, 1, 120, &script);
    crashed.settle();
    assert_eq!(["nan", "tom"].map(|who| memory(&crashed, who)), expected);

    // In real time a checkpoint can be old, and the events since then are replayed with no thinking between them.
    for ticks in [7, 45, 1000] {
        let mut options = crate::harness::real_time(1);
        options.host.checkpoint_ticks = Some(ticks);
        let mut play = crate::harness::Play::with(&loaded, options, &["ada"]);
        for line in ["kick nan", "nan, you are an idiot", "nan, did you break the window?", "nan, i am sorry"]
        {
            play.wait(16);
            play.reply(line);
        }
        play.wait(16);
        let before = memory(&play.sim, "nan");
        play.sim.restart(Party::Host(0)).unwrap();
        play.sim.settle();
        assert_eq!(memory(&play.sim, "nan"), before, "with a checkpoint every {ticks} ticks");
    }
}

#[test]
fn an_exported_character_takes_its_memories_to_another_world() {
    let loaded = hamlet("");
    let mut sim =
        Sim::new(loaded.edition.clone(), lockstep(&loaded, 1, 290, &format!("{GOSSIP}8 ada kick nan")))
            .unwrap();
    sim.settle();
    let inside = sim.mind("tom").unwrap().export_past(MindSpec::default(), Tick(290));
    let file = Character { inside, ..Character::default() }.to_toml(&"tom".into()).unwrap();
    assert!(file.contains("that = \"did(ada, smash)\"") && !file.contains("tick"), "{file}");

    let world =
        "place.inn = {}\naction.smash = { typed = 'break the window', tell = '{actor} {break} the window.' }";
    let folder = folder(&[("world.toml", world), ("tom.character", &file)]);
    let request = Request { with: vec![folder.path().join("tom.character")], ..Request::of(folder.path()) };
    let journal = journal(&load(&request).unwrap(), 1, 30, "");
    let minds = rerun(&journal, None, 10);
    let (said, chain) = ask(&minds, "tom", "what's the news?", None);
    assert!(["Ada kicked Nan", "a good while ago"].iter().all(|part| said.text.contains(part)), "{said:?}");
    assert_eq!(chain.map(|chain| (chain.chain, chain.end)), Some((vec!["nan".into()], End::Past)));
    let said = ask(&minds, "tom", "what do you think of Ada?", None).0;
    assert!(said.text.contains("Ada kicked Nan"), "{said:?}");
    let relationships = &minds.portrait(&Inquiry::of("tom")).unwrap().relationships;
    let grudge = relationships.iter().find(|one| one.who == "ada").unwrap();
    assert!(grudge.liking < 0 && grudge.worst.as_ref().unwrap().learned.is_none(), "{grudge:?}");
}

#[test]
fn an_old_deed_that_happens_again_is_remembered_as_new() {
    let past = "cast.nan.past.episode.x = { that = 'did(ada, smash)', times = 2 }";
    let minds = rerun(&journal(&hamlet(past), 1, 10, "5 ada break the window"), None, 10);
    let episode = &minds.portrait(&Inquiry::of("nan")).unwrap().episodes[0];
    assert_eq!((episode.learned, episode.occasions.len()), (Some(Tick(5)), 3), "{episode:?}");
    assert_eq!(episode.occasions[0], "witnessed it before this story");
}

#[test]
fn a_mistake_in_a_past_is_located() {
    for (past, message) in [
        ("episode.x = { that = 'did(Bo, smash)' }", "a memory cannot have a variable"),
        ("episode.x = { that = 'didd(bo, smash)' }", "did you mean \"did\"?"),
        ("episode.x = { that = 'did(bo)' }", "`did` takes an id, and then one more argument"),
        ("episode.x = { importance = 5 }", "this episode has no `that`"),
        (
            "episode.x = { that = 'did(bo, smash)', teller = 'tom', how = 'seen' }",
            "an episode has one source",
        ),
        ("relationship.bo = { liking = 101 }", "101 is out of range"),
        ("relationship.bo = { worst = 'x' }", "no episode is named \"x\""),
    ] {
        let error = try_load(&[("world.toml", format!("cast.nan.past.{past}\n{HAMLET}"))], &[])
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(message) && error.contains("world.toml:1:"), "{error}");
    }
}
