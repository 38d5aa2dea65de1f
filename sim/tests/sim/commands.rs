//! Noun phrases, chains, journeys and the common verbs, and what keeps a command from being taken for speech.

use troupe_authoring::{Request, load};
use troupe_model::{Dice, Seed};
use troupe_world::Input;

use crate::harness::{Play, pack, real_time, try_load};

const HOUSE: &str = r#"
    start = "hall"
    [place]
    hall.exits = { west = "yard", north = { to = "vault", door = "gate" }, up = "loft" }
    yard.exits = { east = "hall", south = "lane" }
    lane.exits = { north = "yard", east = "inn", down = { to = "crypt", when = "open(gate)" } }
    inn.exits.west = "lane"
    crypt.exits.up = "lane"
    loft.exits.down = "hall"
    vault.exits.south = { to = "hall", door = "gate" }
    [class.coin]
    [thing]
    gate = { is = "door" }
    key = { name = "iron key", in = "hall", facts = "unlocks(gate)" }
    lamp = { in = "hall" }
    ladder = { is = "scenery", in = "hall" }
    table = { is = ["surface", "fixture"], in = "hall" }
    bag = { is = "container", in = "hall" }
    box = { is = ["container", "openable"], in = "hall", facts = "open" }
    coin_a = { name = "coin", in = "hall" }
    coin_b = { name = "coin", in = "hall" }
    coin_c = { name = "coin", in = "hall" }
    loaf_a = { name = "loaf of bread", in = "table", facts = "can_be_eaten" }
    loaf_b = { name = "loaf of bread", in = "table", facts = "can_be_eaten" }
    apple_a = { name = "apple", in = "bag", look = "Bruised." }
    apple_b = { name = "apple", in = "table", look = "Shiny." }
    knife = { name = "rusty jack-knife", in = "hall" }
    plane = { name = "jack plane", in = "hall" }
    hat = { in = "hall", facts = ["can_be_worn", 'smells_of("mothballs")'] }
"#;

/// Ada and Bo are in the hall.
fn two_players() -> Play {
    Play::with(&pack(HOUSE), real_time(0), &["ada", "bo"])
}

fn sample(world: &str, names: &[&'static str]) -> Play {
    Play::with(&load(&Request::of(world)).unwrap(), real_time(0), names)
}

/// The acts of Ada's that follow from `line`, such as `take go`.
fn acts(play: &mut Play, line: &str) -> String {
    let before = play.story().len();
    play.reply(line);
    let own =
        play.story().split_off(before).into_iter().filter(|event| event.actor.as_deref() == Some("ada"));
    own.map(|event| event.act.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn plurals_and_numbers_say_how_many() {
    let house = pack(HOUSE);
    for (phrases, carried) in [
        (
            &["coins", "all coins", "all of the coins", "every coin", "all three coins", "3 coins"][..],
            "three coins",
        ),
        (&["2 coins", "two coins", "two of the coins", "a couple of coins"], "two coins"),
        (&["coin", "one coin", "1 coin", "any coin"], "a coin"),
        (
            &["loaves", "both loaves of bread", "loaves from table", "loaves on the table"],
            "two loaves of bread",
        ),
        (&["two coins and the lamp", "lamp, 2 coins"], "two coins and a lamp"),
        (&["everything on the table except for the loaves", "apple on table", "all in bag"], "an apple"),
    ] {
        for phrase in phrases {
            let mut play = Play::with(&house, real_time(0), &["ada"]);
            let reply = play.reply(&format!("take {phrase}"));
            assert_eq!(play.reply("i"), format!("You are carrying {carried}."), "{phrase}: {reply}");
        }
    }
    two_players().check(
        "
        > take five coins
        You can take only three.
        > drop coins
        You are not carrying the coin.
        > x coins
        You see nothing unusual about the coin.
        bo: Ada studies the coin.
        > take 2 coins
        You take a coin.
        You take a coin.
        bo: Ada takes a coin.
        bo: Ada takes a coin.
        > give bo them
        You give Bo a coin.
        You give Bo a coin.
        bo: Ada gives you a coin.
        bo: Ada gives you a coin.
        ",
    );
}

#[test]
fn a_thing_is_named_by_where_it_is_or_whose() {
    let mut play = two_players();
    let seen = |play: &mut Play, line: &str| play.reply(line).lines().next().unwrap().to_string();
    assert_eq!(seen(&mut play, "look at apple in bag"), "Bruised.");
    assert_eq!(seen(&mut play, "x the apple on the table"), "Shiny.");
    assert_eq!(seen(&mut play, "x 2nd apple"), "Shiny.");
    assert_eq!(seen(&mut play, "x apple in box"), "You see no \"apple in box\" here.");
    play.reply("take bag. give it to bo");
    assert_eq!(seen(&mut play, "x bo's apple"), "Bruised.");
}

#[test]
fn hyphens_do_not_matter_in_a_name_or_an_answer() {
    let house = pack(HOUSE);
    for name in ["jack-knife", "jack knife", "jackknife", "rusty jack‑knife"] {
        let mut play = Play::with(&house, real_time(0), &["ada", "bo"]);
        assert!(play.reply("take jack").starts_with("Which do you mean"));
        assert!(play.reply(name).starts_with("You take a rusty jack-knife."), "{name}");
        assert!(play.reply(&format!("drop {name}")).starts_with("You drop a rusty jack-knife."), "{name}");
    }
}

#[test]
fn a_chain_runs_in_turn_and_stops_at_a_failure() {
    let house = pack(HOUSE);
    for (line, done) in [
        ("take lamp. w. e", "take go go"),
        ("take lamp.w.e.", "take go go"),
        ("go west then south", "go go"),
        ("w, s, e", "go go go"),
        ("take lamp and key and go west; drop them", "take take go drop drop"),
        ("take lamp, and then go up. Then drop it!", "take go drop"),
        ("z. g. g", "wait wait wait"),
        ("take lamp. say hello. go west", "take say"),
        ("take lamp. s. drop lamp", "take"),
        ("take lamp. xyzzy. w", "take say"),
        ("take moon. w", ""),
        ("tkae lamp. w", ""),
        ("n. e", ""),
    ] {
        assert_eq!(acts(&mut Play::with(&house, real_time(0), &["ada", "bo"]), line), done, "{line}");
    }
    let reply = Play::new(HOUSE).reply(&"z. ".repeat(100));
    assert_eq!(reply.matches("You wait").count(), 32);
    assert!(reply.ends_with("A line may have 32 commands, so the rest were not done."));
}

#[test]
fn what_is_said_is_neither_a_chain_nor_a_common_verb() {
    let mut play = two_players();
    for line in [
        "Hello. How are you?",
        "no. take the lamp",
        "Wait. I need your help.",
        "look, go away",
        "Give me the lamp. I need it.",
        "give me the lamp",
        "I came in. Then I sat down.",
        "listen, I need your help",
        "listen to me",
        "listen carefully",
        "who are you",
        "who?",
        "use your head",
        "stand back",
        "pay attention",
        "knock knock",
        "sit tight",
        "drink up",
        "turn around",
        "take care",
        "move over",
        "turn back",
        "check this out",
        "show me the lamp",
        "Open the gate. I am cold.",
    ] {
        assert_eq!(acts(&mut play, line), "say", "{line}");
        assert_eq!(play.story().last().unwrap().words().unwrap().to_string(), line);
    }
    assert_eq!(acts(&mut play, "bo, take the lamp. go west"), "say");
}

#[test]
fn nothing_is_said_to_somebody_who_has_left() {
    let text = format!("{HOUSE}\n[cast]\nnell = {{ in = 'inn' }}\nkit = {{}}");
    let mut play = Play::with(&pack(&text), real_time(0), &["ada", "bo"]);
    play.check("bo> pronoun he\nYou go by \"he\".\nada: Bo goes by \"he\".");
    for line in [
        "nell, take lamp",
        "say to nell hello",
        "Nell, how are you?",
        "tell nell I am here",
        "hello nell",
        "say hello to nell",
        "where is the lamp, Nell?",
    ] {
        let before = play.story().len();
        assert_eq!(play.reply(line), "Nell is not here.", "{line}");
        assert_eq!(play.story().len(), before);
    }
    play.reply("w");
    assert_eq!(play.reply("bo, come here"), "Bo is not here.");
    assert_eq!(acts(&mut play, "say nell has gone"), "say");
}

#[test]
fn going_is_understood_in_its_many_forms() {
    let house = pack(HOUSE);
    for (lines, place) in [
        (&["run west", "head to the west", "move w", "walk westwards", "go out to the yard"][..], "yard"),
        (&["go upstairs", "climb up the ladder", "go up to the loft"], "loft"),
        (&["go to inn", "walk to the inn", "run to inn", "go inn"], "inn"),
        (&["u. leave", "u. get out", "u. go back", "w. back", "go to inn. go back to the hall"], "hall"),
        (&["go to inn. go back"], "lane"),
    ] {
        for line in lines {
            let mut play = Play::with(&house, real_time(0), &["ada"]);
            let reply = play.reply(line);
            assert!(play.holds(&format!("in(ada, {place})")) && !reply.contains("can't"), "{line}: {reply}");
        }
    }
    let mut play = Play::new(HOUSE);
    assert_eq!(play.reply("go back"), "You can't go that way.");
    assert_eq!(play.reply("go to hall"), "You are there already.");
    // No route gives away an exit that is not listed.
    assert_eq!(play.reply("go to crypt"), "You see no \"crypt\" here.");
    play.reply("w");
    assert!(play.reply("go to vault").ends_with("The gate is closed.") && play.holds("in(ada, hall)"));
}

#[test]
fn a_player_follows_somebody_who_is_here_or_was_seen_to_leave() {
    let mut play = two_players();
    let bo = play.players[1].1;
    let lead = |play: &mut Play, line: &str| {
        play.sim.type_line(bo, line);
        play.sim.settle();
        play.wait(2)
    };
    assert!(play.reply("follow bo").starts_with("You fall in behind Bo."));
    assert!(lead(&mut play, "w").contains("You go west.\nYard"));
    lead(&mut play, "s");
    assert!(play.holds("in(ada, lane)"));
    assert!(play.reply("stop following").starts_with("You stop following Bo."));
    lead(&mut play, "e");
    assert!(play.holds("in(ada, lane)"));
    assert!(play.reply("follow bo").starts_with("You go east."));

    play.reply("follow bo");
    assert!(play.reply("w").contains("You are no longer following Bo."));
    assert_eq!(play.reply("follow bo"), "Bo is not here.");
}

#[test]
fn the_common_verbs_have_a_result_in_any_world() {
    Play::new(HOUSE).check(
        r#"
        > smell
        You sniff the air, and notice nothing unexpected.
        > smell hat
        You sniff at the hat, and smell mothballs.
        > listen
        You stop to listen, and hear nothing unexpected.
        > use lamp
        You try the lamp. Nothing comes of it.
        Say what to do with it, such as "open", "push" or "give".
        > stand
        You straighten up.
        > sit on table. stand up
        You sit down on the table.
        You stand up.
        > turn key. turn on lamp. light lamp
        You try to turn the iron key. Nothing happens.
        You look for a switch on the lamp, and find none.
        You try to light the lamp. Nothing catches.
        > eat lamp
        You decide against eating the lamp.
        > take loaf. eat. eat
        You take a loaf of bread from the table.
        You eat the loaf of bread.
        You have nothing to eat.
        > drink
        You have nothing to drink.
        > take hat. wear it. remove hat. put it on. throw hat. take off hat
        You take a hat.
        You put on the hat.
        You take off the hat.
        You put on the hat.
        You drop a hat.
        You leave the hat where it is.
        > knock
        You knock on the gate.
        > pay
        There is nobody here to pay.
        > move table
        You push the table. Nothing happens.
        > who
        Nobody else is playing just now.
        "#,
    );
    let mut play = two_players();
    assert_eq!(play.reply("who"), "Playing now: Ada and Bo.");
    assert!(play.reply("help").contains("smell THING"));
}

#[test]
fn a_pack_that_has_a_verb_under_any_name_keeps_it_to_itself() {
    let own = r#"
        [action]
        devour = { typed = "eat {Thing:coin}", tell = "{actor} {bolt} {Thing}." }
        perch = { typed = "sit on {Thing:surface}", needs = { that = "open(gate)", else = "Not yet." }, tell = "Ah." }
        kindle = { typed = "light lamp", tell = "It glows." }
        doze = { typed = "sleep", tell = "Zzz." }
        stalk = { typed = "follow {Whom:person}", needs = { that = "open(gate)", else = "Too risky." }, tell = "Hush." }
        drop.case.cursed = { when = "Thing = key", refuse = "It sticks to your hand." }
        [cast.nell.response.yawn]
        on = "sleep"
        do = { say = "Sweet dreams." }
    "#;
    let mut play = Play::with(&pack(&format!("{HOUSE}{own}")), real_time(0), &["ada"]);
    play.wait(20);
    for (line, reply) in [
        ("eat loaf", "You can't eat the loaf of bread."),
        ("sit", "Try \"sit on THING\"."),
        ("sit on table", "Not yet."),
        ("light hat", "Try \"light lamp\"."),
        ("follow nell", "Too risky."),
        ("take key. throw key", "You take an iron key.\nIt sticks to your hand."),
    ] {
        assert!(play.reply(line).starts_with(reply), "{line}: {}", play.reply(line));
    }
    assert!((play.reply("sleep") + &play.wait(8)).contains("Sweet dreams."));
}

#[test]
fn a_pack_gives_an_action_synonyms_and_is_told_of_a_wrong_one() {
    let with = |table: &str| try_load(&[("world.toml", format!("{HOUSE}\n[synonym]\n{table}"))], &[]);
    let mut play = Play::with(&with("take = ['nab {Thing}']").unwrap(), real_time(0), &["ada"]);
    assert_eq!(play.reply("nab lamp"), "You take a lamp.");
    let mistake = |table| with(table).err().unwrap().to_string();
    assert!(mistake("take = ['nab {What}']").contains("`take` has no argument `What`"));
    assert!(mistake("tkae = ['nab {Thing}']").contains("did you mean \"take\""));
}

#[test]
fn what_is_implied_must_be_within_reach() {
    let mut play = Play::new(HOUSE);
    play.reply("take key and box. put key in box. close box");
    assert_eq!(play.reply("lock gate with key"), "You see no \"key\" here.");
    assert_eq!(play.reply("lock gate"), "You need the right key for the gate.");
    play.reply("open box");
    assert_eq!(play.reply("lock gate"), "You lock the gate with the iron key.");
    assert_eq!(play.reply("use key on gate"), "You unlock the gate with the iron key.");
}

#[test]
fn a_door_is_seen_to_move_from_its_other_side() {
    let mut play = two_players();
    play.reply("take key. open gate. n");
    play.check(
        "
        > close gate. lock it
        You close the gate.
        You lock the gate with the iron key.
        bo: Somebody closes the gate from the other side.
        bo: You hear somebody lock the gate from the other side.
        bo> knock on gate
        You knock on the gate.
        ada: Somebody knocks on the other side of the gate.
        ",
    );
}

#[test]
fn what_a_player_leaves_with_comes_free_after_five_minutes() {
    let mut play = two_players();
    play.reply("take key");
    let (_, ada) = play.players.remove(0);
    play.sim.send(Input::Closed(ada));
    play.sim.settle();
    assert_eq!(play.wait(299), "Ada slips away.");
    assert_eq!(play.wait(1), "Ada has not come back, and has left an iron key behind.");
    assert_eq!(play.reply("take key"), "You take an iron key.");
    assert!(!play.holds("long_away(ada)"));
}

const GAMES: &str = "place.den = {}\nthing.table = { is = 'chess_table', in = 'den' }\nthing.slate = { is = 'noughts_board', in = 'den' }";

#[test]
fn a_game_comes_free_after_five_minutes_without_a_move() {
    let mut play = Play::with(&pack(GAMES), real_time(0), &["ada", "bo", "cy"]);
    play.reply("play chess with bo");
    play.wait(200);
    play.reply("e4");
    assert_eq!(play.wait(239), "");
    assert!(play.wait(1).starts_with("Bo has one minute left to move at the table."));
    assert!(play.wait(60).starts_with("The game at the table is given up, since Bo has not moved."));
    assert!(!play.holds("playing(table, ada)"));
}

#[test]
fn a_move_in_a_game_is_read_as_people_write_it() {
    let games = pack(GAMES);
    for (game, lines, told) in [
        (
            "chess",
            &["e4", "1. e4", "move 1.e4", "e2-e4", "pawn to e4.", "move my pawn from e2 to e4"][..],
            "pawn to e4",
        ),
        (
            "noughts",
            &["a3", "3a", "upper left", "move top-left corner", "play x in the top left"],
            "top left",
        ),
    ] {
        for line in lines {
            let mut play = Play::with(&games, real_time(0), &["ada", "bo"]);
            play.reply(&format!("play {game} with bo"));
            assert!(play.reply(line).contains(told), "{line}");
        }
    }
}

#[test]
fn the_sample_worlds_do_what_their_stories_suggest() {
    let mut village = sample("village", &["ada"]);
    village.reply("north");
    assert!(village.reply("go to inn").contains("You go south.") && village.holds("in(ada, inn)"));
    while !village.holds("served(ada)") {
        assert!(village.now() < 1800, "nobody serves Ada");
        village.wait(1);
    }
    assert!(village.reply("drink cider").starts_with("You drink the mug of cider."));

    let mut museum = sample("museum", &["ada"]);
    museum.reply("go to gallery");
    assert!(museum.reply("move goose").contains("a clock key drops"));
}

/// `command` with one slip of a random kind, somewhere in it.
fn mistyped(command: &str, dice: &mut Dice) -> String {
    const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
    let mut letters: Vec<char> = command.chars().collect();
    let at = dice.below(letters.len());
    let beside = KEYBOARD.iter().find_map(|row| {
        let key = row.find(letters[at])?;
        row.chars().nth(if key == 0 || (key + 1 < row.len() && dice.below(2) == 0) {
            key + 1
        } else {
            key - 1
        })
    });
    match (dice.below(6), beside) {
        (0, Some(_)) if letters.get(at + 1).is_some_and(|next| *next != ' ') => letters.swap(at, at + 1),
        (1, Some(_)) => _ = letters.remove(at),
        (2, Some(_)) => letters.insert(at, letters[at]),
        (3, Some(_)) => letters[at] = char::from(b'a' + dice.below(26) as u8),
        (4, Some(key)) => letters[at] = key,
        (5, _) => return command.replacen(' ', "", 1),
        _ => {}
    }
    letters.into_iter().collect()
}

#[test]
fn a_mistyped_command_gets_a_suggestion_and_is_not_said_aloud() {
    let commands: Vec<&str> = "look|inventory|help|wait|west|north|go west|go to yard|take lamp|take the key|get hat|\
        pick up lamp|drop lamp|examine table|look at ladder|x bag|open gate|close box|unlock gate with key|\
        put lamp in bag|give key to bo|show bo the hat|ask bo for lamp|push table|pull ladder|read plane|smell hat|\
        eat loaf|wear hat|sit down|listen|follow bo|smile at bo|take all|take coins|move table|use lamp|go back|\
        greet bo|thank bo|hello|open window"
        .split('|')
        .collect();
    let (house, mut dice) = (pack(HOUSE), Seed(19).dice("slips"));
    let (mut spoken, mut suggested, mut refused) = (Vec::new(), 0, 0);
    for _ in 0..10 {
        let mut play = Play::with(&house, real_time(0), &["ada", "bo"]);
        for _ in 0..20 {
            let command = commands[dice.below(commands.len())];
            let line =
                std::iter::repeat_with(|| mistyped(command, &mut dice)).find(|line| line != command).unwrap();
            let (before, reply) = (play.story().len(), play.reply(&line));
            match play.story().get(before) {
                Some(event) if event.words().is_some() => spoken.push(line),
                Some(_) => drop(play.reply("go to hall")),
                None if reply.contains("Did you mean") => suggested += 1,
                None => refused += 1,
            }
        }
    }
    assert!(spoken.len() <= 10, "{spoken:?}");
    assert!(suggested > 4 * refused, "{suggested} suggestions, and {refused} other replies");

    let mut play = two_players();
    for (line, meant) in
        [("takelamp", "take lamp"), ("go wets", "west"), ("ask bo fro lamp", "for"), ("lake lamp", "take")]
    {
        assert!(
            play.reply(line).ends_with(&format!("Did you mean \"{meant}\"?")),
            "{line}: {}",
            play.reply(line)
        );
    }
}

#[test]
fn breaking_a_thing_is_not_breaking_off() {
    assert_eq!(Play::new(HOUSE).reply("break lamp"), "You size up the lamp, and leave it in one piece.");
}
