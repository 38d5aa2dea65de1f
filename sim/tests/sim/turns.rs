//! Who speaks when: the floor, who answers a player, overhearing, and how talk ends.

use std::sync::Arc;

use troupe_authoring::{Request, load};
use troupe_model::protocol::LinkId;
use troupe_model::render::{Hello, Perform, Report};
use troupe_model::{Event, Tick};
use troupe_sim::Party;

use crate::bodies::performs;
use crate::harness::{Play, check_replayable, duties, journal, pack, played, real_time, rerun};

/// Nobody does anything unprompted.
const QUIET: &str = "start = 'hall'
    place = { hall.exits.west = 'yard', yard.exits.east = 'hall' }
    stock.voice.idle = []
    stock.response.welcome.when = 'false'
";

fn story(world: &str, seed: u64, ticks: u64, script: &str) -> Vec<Arc<Event>> {
    played(&pack(&format!("{QUIET}{world}")), seed, ticks, script).1
}

fn actor(event: &Event) -> &str {
    event.actor.as_deref().unwrap_or_default()
}

/// Each line that a character has said, as `who: words`.
fn lines(story: &[Arc<Event>]) -> Vec<String> {
    let said = story.iter().filter(|event| !event.is_stimulus());
    said.filter_map(|event| Some(format!("{}: {}", actor(event), event.words()?))).collect()
}

/// For each of a player's lines that expects an answer, who answered it, with a space between several.
fn answerers(story: &[Arc<Event>]) -> Vec<String> {
    let of = |line: &Arc<Event>| {
        let answers = story.iter().filter(|event| event.answers == Some(line.seq));
        let mut who: Vec<&str> = answers.map(|event| actor(event)).collect();
        who.sort_unstable();
        who.join(" ")
    };
    story.iter().filter(|event| event.expects_answer()).map(of).collect()
}

const THREE: &str = "cast = { ann = {}, bob = {}, cy = {} }\n";

#[test]
fn a_line_to_the_room_gets_one_answer_whatever_it_is() {
    for line in
        ["say how are you", "say blorp the frangle", "hint", "thanks", "say hello, what is your name?"]
    {
        for seed in 0..3 {
            let script = format!("1 ada wait\n{}5 ada {line}", "2 ada shrug\n".repeat(seed as usize));
            let [who] = answerers(&story(THREE, seed, 40, &script)).try_into().unwrap();
            assert!(["ann", "bob", "cy"].contains(&who.as_str()), "{line}: {who:?}");
        }
    }
    assert_eq!(answerers(&story(THREE, 0, 20, "5 ada say hello everyone")), ["ann bob cy"]);
}

#[test]
fn a_line_to_the_room_goes_to_her_partner_or_else_to_whom_it_concerns() {
    for name in ["ann", "bob", "cy"] {
        let script = format!(
            "5 ada say what is {name} doing?\n15 ada say how are you\n25 ada say blorp
            35 ada bob, who are you?\n45 ada say what is ann doing?"
        );
        assert_eq!(answerers(&story(THREE, 0, 60, &script)), [name, name, name, "bob", "bob"]);
    }
}

#[test]
fn another_answers_when_her_partner_has_left_or_cannot() {
    let world = "cast = { ann = {}, bob.response.shoo = { hears = 'shoo', do = 'go west' } }";
    assert_eq!(answerers(&story(world, 0, 30, "5 ada bob, shoo\n15 ada say how are you")), ["bob", "ann"]);
    let script = "5 ada bob, who are you?\n12 director bob autonomy puppet\n15 ada say how are you";
    assert_eq!(answerers(&story(world, 0, 40, script)), ["bob", "ann"]);
}

#[test]
fn a_written_answer_comes_before_a_built_in_one_and_is_given_once() {
    let world = "cast = { ann = {}, bob.role = 'miller', cy.role = 'miller', dot = {} }
        response.mill = { role = 'miller', hears = 'quern', say = 'It grinds.' }";
    for seed in 0..4 {
        let script = format!("1 ada wait\n{}5 ada say quern", "2 ada shrug\n".repeat(seed as usize));
        let [line] = lines(&story(world, seed, 40, &script)).try_into().unwrap();
        assert!(line.ends_with("It grinds."), "{line}");
    }
    let world = "cast = { ann = {}, bob.role = 'guide' }
        problem.maze = { role = 'guide', solved = 'false', hints = { opinion = 'left is best' } }";
    assert_eq!(answerers(&story(world, 0, 20, "5 ada ann, who are you?\n12 ada hint")), ["ann", "bob"]);
}

#[test]
fn two_lines_in_quick_succession_are_both_answered() {
    let answerers = answerers(&story(THREE, 0, 40, "5 ada say how are you\n6 ada say who are you"));
    assert!(
        answerers.len() == 2 && answerers.iter().all(|who| (2..=3).contains(&who.len())),
        "{answerers:?}"
    );
}

#[test]
fn a_player_is_answered_at_any_moment_of_a_chat_and_only_once() {
    let world = "cast = { dolly.voice = { chat_reply = 'Fancy.', wellbeing = 'Blooming.' }, ned = {} }";
    for (tick, line) in (4..30).zip(["dolly, how are you?", "say how are you?"].iter().cycle()) {
        let story = story(world, 0, 45, &format!("2 ada invite dolly\n{tick} ada {line}"));
        assert_eq!(answerers(&story), ["dolly"], "at {tick}");
        assert!(!lines(&story).contains(&"dolly: Fancy.".into()), "at {tick}");
    }
}

#[test]
fn a_listener_waits_for_a_slow_body_in_a_chat() {
    let world = "cast = { ann = {}, bob = {} }\nbody.figure.command.say = { ms = 9000, ms_per_word = 0 }";
    let story = story(world, 0, 90, "1 director ann do invite with bob");
    let said: Vec<_> = story.iter().filter(|event| event.words().is_some()).collect();
    assert!(said.iter().filter(|line| line.act == "say" && actor(line) == "bob").count() >= 2);
    for pair in said.windows(2) {
        assert!(pair[1].tick.since(pair[0].tick) * Tick::MS >= pair[0].speech_ms.into(), "{}", pair[1].text);
    }
}

#[test]
fn a_character_stops_talking_when_its_listener_leaves_but_does_the_rest() {
    let world = "cast.nell = {}
        thing.box = { is = 'openable', in = 'hall' }
        [response.tale]
        hears = 'mill'
        do = [{ say = 'Sit down.' }, { pause = 4 }, { say = 'It flooded.' }, { pause = 4 }, { say = 'Well, {Who}?' }, 'open box']";
    let stayed = story(world, 0, 40, "2 ada say tell me of the mill");
    assert_eq!(lines(&stayed), ["nell: Sit down.", "nell: It flooded.", "nell: Well, Ada?"]);
    let left = story(world, 0, 40, "2 ada say tell me of the mill\n5 ada west");
    assert_eq!((lines(&left), left.last().unwrap().act.as_str()), (vec!["nell: Sit down.".into()], "open"));
}

#[test]
fn a_character_sent_on_an_errand_still_says_its_piece() {
    let world = "cast.nell.response.call = { hears = 'dinner', do = ['go west', { say = 'Dinner!' }] }";
    assert_eq!(lines(&story(world, 0, 20, "2 ada say dinner")), ["nell: Dinner!"]);
}

const WARD: &str = "cast.pell.thread.cry = { rest = 9000, say = 'Nurse! Am I dying?' }
    cast.sister.role = 'nurse'
    response.soothe = { role = 'nurse', hears = 'dying', say = 'No.' }
";

#[test]
fn a_character_who_is_called_by_its_role_answers_once_the_caller_has_finished() {
    for others in ["", "cast.ann = {}\ncast.zed = {}"] {
        let story = story(&format!("{WARD}{others}"), 0, 120, "");
        assert_eq!(lines(&story), ["pell: Nurse! Am I dying?", "sister: No."]);
        let [.., cry, answer] = &story[..] else { panic!() };
        assert_eq!((cry.addressee().unwrap().as_str(), answer.answers), ("sister", Some(cry.seq)));
        assert!(cry.speech_ms > 1000 && answer.tick.since(cry.tick) * Tick::MS >= cry.speech_ms.into());
    }
}

#[test]
fn a_remark_is_overheard_and_one_of_those_who_listen_for_it_joins_in() {
    let world =
        WARD.replace("Nurse! Am I dying?", "Dying, dying.") + "cast.ann.role = 'nurse'\ncast.zed = {}";
    assert_eq!(lines(&story(&world, 0, 120, "")), ["pell: Dying, dying.", "ann: No."]);
    let world = world.replace("Dying, dying.", "Zed, I am dying.");
    assert_eq!(lines(&story(&world, 0, 120, "")), ["pell: Zed, I am dying."]);
}

#[test]
fn authored_lines_get_no_stock_reply() {
    let world = "cast.bob = {}
        [cast.ann.thread.muse]
        rest = 9000
        when = 'Who = bob'
        do = [{ say = 'Fine words butter no parsnips, Bob.' }, 'say to {Who} Many a mickle.', { say = 'Whither the snows?' },
          { say = 'How good of you to come, Bob. Was it far?' }, { say = 'Bob, have you had enough breakfast?' }]";
    let said = lines(&story(world, 0, 120, ""));
    assert!(said.len() == 5 && said.iter().all(|line| line.starts_with("ann")), "{said:?}");
}

#[test]
fn a_plain_question_from_one_character_to_another_is_answered() {
    let world = "cast.bob = {}
        cast.cy = {}
        cast.ann.thread.ask = { rest = 9000, say = 'How are you, Bob?' }";
    let story = story(world, 0, 120, "");
    assert_eq!(
        story.iter().filter(|event| event.answers.is_some()).map(|event| actor(event)).collect::<Vec<_>>(),
        ["bob"]
    );
}

/// Two who would answer each other for ever. `steps` has the word that sets the other off as `WORD`.
fn rally(steps: &str) -> String {
    let (ping, pong) = (steps.replace("WORD", "Ping"), steps.replace("WORD", "Pong"));
    format!(
        "cast.ann.thread.serve = {{ rest = 9000, say = 'Ping.' }}
        cast.ann.response.back = {{ hears = 'pong', do = [{ping}] }}
        cast.bob.response.back = {{ hears = 'ping', do = [{pong}] }}"
    )
}

#[test]
fn talk_between_characters_always_ends() {
    let said = |steps| lines(&story(&rally(steps), 0, 1500, ""));
    assert_eq!(said("{ say = 'WORD.' }"), ["ann: Ping.", "bob: Pong.", "ann: Ping."]);
    // These are too slow to count as repeats, and the word is not in an answer's first act.
    assert_eq!(said("{ pause = 70 }, { say = 'WORD.' }").len(), 1 + 6);
    assert_eq!(said("{ say = 'Hm.' }, { pause = 70 }, 'say to {Who} WORD.'").len(), 1 + 2 * 6);
}

#[test]
fn talk_is_the_same_through_crashes_and_can_be_explained() {
    let pack = pack(&format!("{QUIET}{WARD}{}", rally("{ say = 'WORD.' }, { say = 'So there.' }")));
    let script =
        "5 ada say how are you\n6 bo say ping\n14 ada say blorp\n20 ada invite bob\n31 ada say who are you?";
    for seed in 0..3 {
        check_replayable(&pack, seed, 60, script);
        rerun(&journal(&pack, seed, 60, script), None, 59);
    }
}

/// A renderer that drives everybody, and holds each line for `holds` ticks.
struct Driver {
    play: Play,
    link: LinkId,
    holds: u64,
    /// The lines that it is performing, and when each began.
    speaking: Vec<(Perform, u64)>,
    spoken: usize,
}

impl Driver {
    fn new(mut play: Play, cast: &[&str], holds: u64) -> Self {
        let drives = cast.iter().map(|id| (*id).into()).collect();
        let link = play.sim.render(Hello {
            session: "voice".into(),
            performs: vec!["*".into()],
            drives,
            ..Hello::default()
        });
        Self { play, link, holds, speaking: Vec::new(), spoken: 0 }
    }

    /// Fails if a line begins over another in the same place.
    fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.play.wait(1);
            let (now, sim) = (self.play.now(), &mut self.play.sim);
            for (line, began) in std::mem::take(&mut self.speaking) {
                let id = line.id.clone();
                if now - began < self.holds {
                    sim.report(self.link, Report::Progress { id });
                    self.speaking.push((line, began));
                } else {
                    sim.report(self.link, Report::Finished { id, failure: None });
                }
            }
            loop {
                sim.settle();
                let shown: Vec<_> = sim.shown(self.link).into_iter().flatten().collect();
                if shown.is_empty() {
                    break;
                }
                for perform in performs(&shown).into_iter().filter(|perform| perform.drive) {
                    if perform.instructions.iter().any(|instruction| instruction.name == "speak") {
                        let is_alone = self.speaking.iter().all(|(other, _)| other.place != perform.place);
                        assert!(is_alone, "at {now}, this began over another: {}", perform.text);
                        self.speaking.push((perform, now));
                        self.spoken += 1;
                    } else {
                        sim.report(self.link, Report::Finished { id: perform.id, failure: None });
                    }
                }
            }
        }
    }
}

#[test]
fn a_negotiation_waits_for_a_slow_driver_and_comes_out_the_same() {
    let set = vec!["steve.stance=fair".into()];
    let roommates = load(&Request { set, ..Request::of("roommates") }).unwrap();
    for (seed, holds) in [(0, 10), (1, 10), (2, 45), (3, 1)] {
        let mut driver = Driver::new(Play::with(&roommates, real_time(seed), &[]), &["jack", "steve"], holds);
        driver.run(100 + 20 * holds);
        let story = driver.play.story();
        let acts: Vec<&str> = story.iter().map(|event| event.act.as_str()).collect();
        let outcome = ["propose", "accept", "buy", "surf"].iter().all(|act| acts.contains(act));
        assert!(driver.spoken >= 8 && outcome, "holding for {holds}: {acts:?}");
    }
}

#[test]
fn a_lesson_waits_for_a_slow_driver_and_is_learned() {
    let world = "class.sock = {}
        thing = { sock = { is = 'sock', in = 'hall' }, bin = { is = ['fixture', 'container'], in = 'hall' } }
        cast.pip.role = 'trainee'
        [cast.ann]
        role = 'cleaner'
        status = 1
        duty.stray = { role = 'cleaner', theory = 'stray(X) :- type(X, sock), in(X, hall).', do = ['take {Thing}', 'put {Thing} in bin'] }";
    let mut driver = Driver::new(Play::new(&format!("{QUIET}{world}")), &["ann", "pip"], 20);
    driver.run(300);
    assert!(
        driver.spoken >= 3 && duties(&driver.play.sim, "pip").contains_key("stray"),
        "{:#?}",
        lines(&driver.play.story())
    );
}

#[test]
fn a_chat_and_a_greeting_to_all_wait_for_a_slow_driver() {
    let mut driver = Driver::new(Play::new(&format!("{QUIET}{THREE}")), &["ann", "bob", "cy"], 10);
    driver.run(2);
    driver.play.sim.type_line(driver.play.players[0].1, "say hello everyone");
    driver.run(50);
    assert_eq!(answerers(&driver.play.story()), ["ann bob cy"]);

    let director = driver.play.sim.direct("dee", "ann");
    driver.play.sim.direction_request(director, 1, "do invite with bob");
    driver.run(150);
    let story = driver.play.story();
    let replies = story.iter().filter(|event| event.behaviour.iter().any(|class| class == "chat_reply"));
    assert!(replies.count() >= 2, "{:#?}", lines(&story));
}

#[test]
fn the_floor_comes_free_when_whatever_holds_it_fails() {
    // With no victim the driver never finishes, and the bridge gives it a minute.
    for (victim, within) in
        [(None, 70), (Some(Party::Bridge), 6), (Some(Party::World), 6), (Some(Party::Host(0)), 6)]
    {
        let mut driver = Driver::new(Play::new(&format!("{QUIET}{WARD}")), &["pell"], u64::MAX);
        while driver.spoken == 0 {
            assert!(driver.play.now() < 100);
            driver.run(1);
        }
        driver.run(20);
        assert_eq!(lines(&driver.play.story()).len(), 1);
        if let Some(party) = victim {
            driver.play.sim.restart(party).unwrap();
        }
        driver.run(within);
        assert_eq!(lines(&driver.play.story())[1..], ["sister: No."], "{victim:?}");
    }
}

#[test]
fn asking_with_no_name_goes_to_her_partner() {
    for name in ["ann", "bob", "cy"] {
        for opening in [format!("{name}, who are you?"), format!("say what is {name} doing?")] {
            let script = format!("5 ada {opening}\n20 ada ask about rain");
            assert_eq!(answerers(&story(THREE, 0, 40, &script)), [name, name]);
        }
    }
}

#[test]
fn two_characters_who_come_free_together_do_not_give_the_same_hint() {
    // Both are still speaking when the hint falls due.
    let world = "cast = { ann.role = 'guide', bob.role = 'guide' }
        body.figure.command.say = { ms = 60000, ms_per_word = 0 }
        response.hello = { on = 'greeting', say = 'Welcome.' }
        problem.maze = { role = 'guide', solved = 'false', hints = { opinion = 'left is best' } }";
    let story = story(world, 0, 100, "5 ada say hello everyone");
    let hints: Vec<String> = lines(&story).into_iter().filter(|line| line.contains("left is best")).collect();
    assert!(hints.len() == 1 && hints[0].starts_with("ann"), "{hints:?}");

    // Both are busy with acts that hold no floor, so only the world can keep them apart.
    let world = world.replace("command.say = { ms = 60000, ms_per_word = 0 }", "command.wave.ms = 60000");
    let world = world.replace("say = 'Welcome.'", "do = 'wave'");
    let story = self::story(&world, 0, 100, "5 ada say hello everyone");
    assert_eq!(lines(&story).iter().filter(|line| line.contains("left is best")).count(), 1);
}

#[test]
fn a_roles_words_are_said_by_one_of_its_holders_and_its_deeds_are_done_by_all() {
    let answerers = |steps: &str, more: &str| {
        let world = format!(
            "cast = {{ ann = {{ role = 'guard' {more} }}, bob.role = 'guard', cy.role = 'guard' }}
            thing.gem.in = 'hall'
            response.halt = {{ role = 'guard', on = 'take', do = {steps} }}"
        );
        let story = story(&world, 1, 30, "5 ada take gem");
        let answers = story.iter().filter(|event| event.answers.is_some());
        Vec::from_iter(answers.map(|event| actor(event).to_string()))
    };
    assert_eq!(answerers("{ say = ['Halt!', 'Stop!'] }", ""), ["ann"]);
    assert_eq!(answerers("{ say = 'Halt!' }", ", autonomy = 'puppet'"), ["bob"]);
    assert_eq!(answerers("'frown'", "").len(), 3);
}

#[test]
fn the_manuals_animal_answers_and_never_speaks() {
    let manual = include_str!("../../../docs/author/characters.md");
    let example = manual.split("## An animal").nth(1).unwrap().split("```").nth(1).unwrap();
    let script =
        "5 ada greet goat\n15 ada hint\n25 ada say how old are you?\n35 ada kick goat\n45 ada say you idiot";
    let story = story(example.trim_start_matches("toml"), 1, 60, script);
    assert_eq!(story.iter().filter(|event| event.text == "Goat bleats.").count(), 5);
    assert_eq!(lines(&story), [""; 0]);
}

#[test]
fn a_single_word_is_heard_unless_it_is_itself_denied() {
    for (line, word, is_heard) in [
        ("That animal is not on the inventory.", "inventory", true),
        ("The inventory is not here.", "inventory", true),
        ("I don't like tea.", "tea", true),
        ("I am not hungry.", "hungry", false),
        ("I am afraid I must go.", "afraid", false),
    ] {
        let world = format!(
            "cast.ann.thread.remark = {{ say = {line:?}, rest = 900 }}
            cast.bob.response.retort = {{ hears = '{word}', say = 'Aha.' }}"
        );
        assert_eq!(lines(&story(&world, 1, 40, "")).contains(&"bob: Aha.".into()), is_heard, "{line}");
    }
}

#[test]
fn why_not_names_the_rule_that_left_a_line_unanswered() {
    let world = "cast.ann.thread.remark = { say = 'I am not hungry.', rest = 900 }
        cast.bob.response = { feed = { hears = 'hungry', say = 'Eat.' }, any = { on = 'speech', say = 'Eh?' } }";
    let (sim, _) = played(&pack(&format!("{QUIET}{world}")), 1, 40, "");
    for (response, rule) in [("feed", "words that are denied"), ("any", "only by a response with `hears`")] {
        let why_not = sim.mind("bob").unwrap().portrait(Tick(40), Some(&response.into())).why_not.unwrap();
        let why = &why_not.verdicts[0].why;
        assert!(why.contains("I am not hungry.") && why.contains(rule), "{why}");
    }
}
