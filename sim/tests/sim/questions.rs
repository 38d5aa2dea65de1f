//! What the world answers when asked: facts, affordances and games.

use troupe_sim::Sim;

use crate::harness::{Play, lockstep, pack};

const QUIET: &str = "stock.voice = { idle = [], welcome = [], fact = 'So: {Hint}.', unknown = 'No idea.', seen_here = '{Hint} here.', \
    challenged = 'Yes.', won = 'Ha.', lost = 'Oh.', drew = 'Hm.', confident = [], cornered = [] }\n";

/// The `what` of each annotation in the answer.
fn ask(play: &Play, question: &str) -> Vec<String> {
    let answer = play.sim.world().answer(&question.parse().unwrap()).unwrap().finish();
    answer.annotations.iter().map(|annotation| annotation.what.to_string()).collect()
}

#[test]
fn a_character_asks_the_world_and_says_so_when_nothing_is_known() {
    let world = "place.hall = {}\ncast.nan = {}\nthing.mop.in = 'hall'
        thing.painter = { name = 'Ola Brandt', known = 'she was left-handed' }
        thing.chest = { in = 'hall', is = 'openable', known = ['it is oak', 'it is {old}', { when = 'open(This)', text = 'it creaks' }] }";
    Play::new(&format!("{QUIET}{world}")).check(
        r#"
        > ask nan about the chest
        You ask Nan about the chest.
        Nan says, "So: it is oak."
        ~ 1
        > ask about it
        You ask Nan about the chest.
        Nan says, "So: it is {old}."
        > ask nan about mop
        You ask Nan about the mop.
        Nan says, "The mop is here."
        > ask nan about Brandt
        You ask Nan about Ola Brandt.
        Nan says, "So: she was left-handed."
        > ask nan about the moon
        You ask Nan about "the moon".
        Nan says, "No idea."
        > open chest
        You open the chest.
        You see nothing unusual about the chest. It is open.
        > ask nan about chest
        You ask Nan about the chest.
        Nan says, "So: it creaks."
        "#,
    );
}

#[test]
fn affordances_follow_the_state_of_things_with_no_authoring() {
    let mut play = Play::new(
        "start = 'a'\nplace.a.exits.north = { to = 'b', door = 'gate' }\nplace.b = {}\nthing.gate.is = 'door'",
    );
    let offers =
        |play: &Play, act: &str| ask(play, "affordances(ada)").contains(&format!("affordance(gate, {act})"));
    assert!(offers(&play, "open") && !offers(&play, "close") && !offers(&play, "take"));
    play.reply("open gate");
    assert!(offers(&play, "close") && !offers(&play, "open"));
}

#[test]
fn a_character_can_act_on_an_affordance_in_a_world_that_it_has_never_seen() {
    let world = "place.hall = {}\nthing.locker = { in = 'hall', is = ['container', 'openable'] }
        cast.nan.thread.tidy = { when = 'affords(X, close)', rest = 0, do = 'close {X}' }";
    let mut play = Play::new(&format!("{QUIET}{world}"));
    assert_eq!(play.wait(60), "");
    for _ in 0..2 {
        assert_eq!(
            format!("{}{}", play.reply("open locker"), play.wait(40))
                .matches("Nan closes the locker.")
                .count(),
            1
        );
    }
}

#[test]
fn a_thing_in_sight_moves_a_character_and_a_hidden_one_does_not() {
    let world = "place.hall = {}\ncast.nan = {}\nthing.box = { in = 'hall', is = ['container', 'openable'] }
        thing.spider = { in = 'box', feels.fear = 80 }";
    let mut play = Play::new(&format!("{QUIET}{world}"));
    let mut fear_after = |line: &str| {
        play.reply(line);
        play.wait(120);
        play.reply("say hello");
        play.story().last().unwrap().mood["fear"]
    };
    assert_eq!(
        [fear_after("look"), fear_after("open box"), fear_after("close box")].map(|fear| fear / 10),
        [0, 3, 0]
    );
}

#[test]
fn a_player_plays_a_character_and_the_rules_hold() {
    let world = "place.hall = {}\ncast.nan.skill = 5\nthing.slate = { in = 'hall', is = 'noughts_board', look = 'A slate.' }";
    Play::new(&format!("{QUIET}{world}")).check(
        r#"
        > move b2
        You are not playing a game here.
        > play chess with nan
        There is nothing here to play that on.
        > play noughts
        You challenge Nan to noughts and crosses.
        A slate. It is your move.
        3 | . . .
        2 | . . .
        1 | . . .
        + a b c
        Nan says, "Yes."
        > move top left
        You play a cross in the top left.
        > move a1
        It is not your move.
        ~ 10
        Nan plays a nought in the centre.
        > move b2
        That square is taken.
        > resign
        You give up the game.
        Nan beats you, by resignation.
        Nan says, "Ha."
        "#,
    );
}

#[test]
fn of_two_characters_at_chess_the_stronger_wins_and_each_feels_how_it_is_going() {
    let world = "place.hall = {}\nthing.table = { in = 'hall', is = 'chess_table' }
        cast.tom = { skill = 1, style = 'cautious' }
        cast.nan = { skill = 5, thread.game = { rest = 99999, do = 'challenge tom' } }";
    let pack = pack(&format!("{QUIET}{world}"));
    // A beginner may not see a mate coming, so the moods are summed over several games.
    let (mut winner, mut loser) = (0, 0);
    for seed in 0..4 {
        let mut sim = Sim::new(pack.edition.clone(), lockstep(&pack, seed, 900, "")).unwrap();
        sim.settle();
        let story = sim.take_story();
        let win = story.iter().find(|event| event.act == "win").unwrap();
        assert_eq!(win.target, Some("nan".into()), "seed {seed}");
        assert!(
            !sim.journal().iter().any(|entry| matches!(entry.record, troupe_world::Record::Refusal { .. }))
        );
        let happy = |who: &str| {
            let mut moves =
                story.iter().rev().filter(|event| event.source == "game" && event.actor == Some(who.into()));
            moves.next().unwrap().mood["happy"]
        };
        (winner, loser) = (winner + happy("nan"), loser + happy("tom"));
    }
    assert!(winner > 60 && loser < -60, "{winner} and {loser}");
}

#[test]
fn a_game_is_searched_apart_from_the_world_and_only_when_asked() {
    let mut play = Play::new(&format!(
        "{QUIET}place.hall = {{}}\ncast.nan = {{}}\nthing.table = {{ in = 'hall', is = 'chess_table' }}"
    ));
    assert_eq!(ask(&play, "game(table)"), ["game(table, idle, 0, nothing)"]);
    play.reply("challenge nan");
    assert!(play.sim.world().answer(&"game(table, 5, bold)".parse().unwrap()).unwrap().is_slow());
    assert!(ask(&play, "game(table, 5, bold)")[0].starts_with("game(table, turn(ada), "));
}

#[test]
fn what_is_said_to_a_room_gets_one_answer_and_a_sentence_can_reach_the_facts() {
    let world = "place.hall = {}\ncast = { nan = {}, tom = {}, una = {} }\nthing.moon.known = 'it is far'
        response.tea = { hears = 'tea', say = 'Yes please.' }";
    let mut play = Play::new(&format!("{QUIET}{world}"));
    assert_eq!((play.reply("say Who wants tea?") + &play.wait(30)).matches("Yes please.").count(), 1);
    assert!(
        (play.reply("tom, have you been to the moon?") + &play.wait(10))
            .ends_with("Tom says, \"So: it is far.\"")
    );
}
