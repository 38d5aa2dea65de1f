//! Plays the client's side of telnet, byte for byte.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const MAX_LINE_BYTES: usize = 2048;

/// A connection whose opening offers have been sent.
fn connected() -> Telnet {
    let mut telnet = Telnet::new(MAX_LINE_BYTES);
    telnet.take_output();
    telnet
}

fn line(text: &str) -> Received {
    Received::Line(text.into())
}

#[track_caller]
fn check(reads: &[&[u8]], expected: &[Received], replies: &[u8]) {
    let mut telnet = connected();
    let received: Vec<_> = reads.iter().flat_map(|read| telnet.receive(read)).collect();
    assert_eq!(received, expected);
    assert_eq!(telnet.take_output(), replies);
}

fn shown(telnet: &mut Telnet, text: &str) -> String {
    telnet.take_output();
    telnet.write_text(text);
    String::from_utf8(telnet.take_output()).unwrap()
}

fn wraps_at(telnet: &mut Telnet) -> usize {
    shown(telnet, &"x".repeat(1000)).lines().map(str::len).max().unwrap()
}

#[test]
fn a_connection_opens_with_its_offers() {
    let offers = b"\xff\xfd\x1f\xff\xfb\x19\xff\xfd\x18\xff\xfb\x2a\xff\xfb\x46\xff\xfb\xc9";
    assert_eq!(Telnet::new(MAX_LINE_BYTES).take_output(), offers);
}

#[test]
fn every_line_ending_ends_one_line() {
    check(&[b"look\r\n"], &[line("look")], b"");
    check(&[b"look\r\0"], &[line("look")], b"");
    check(&[b"look\n"], &[line("look")], b"");
    check(&[b"look\r"], &[line("look")], b"");
    check(&[b"look\r", b"\n"], &[line("look")], b"");
    check(&[b"look\r\nwait\r\n"], &[line("look"), line("wait")], b"");
    check(&[b"\r\n\n"], &[line(""), line("")], b"");
}

#[test]
fn no_option_byte_reaches_a_line() {
    check(&[b"lo\xff", b"\xfd", b"\x63ok\r\n"], &[line("look")], b"\xff\xfc\x63");
    check(&[b"\xff\xfb\x1f\xff\xfa\x1f\x00\x50\x00\x18\xff\xf0look\r\n"], &[line("look")], b"");
    check(&[b"lo\xff\xf1ok\r\xff\xf1\n"], &[line("look")], b"");
}

#[test]
fn only_a_request_for_a_change_gets_a_reply() {
    check(&[b"\xff\xfe\x63\xff\xfc\x63"], &[], b"");
    check(&[b"\xff\xfb\x63"], &[], b"\xff\xfe\x63");
    // Answers to our offers, yes or no, and the same again.
    check(&[b"\xff\xfb\x1f\xff\xfd\x19", b"\xff\xfb\x1f\xff\xfd\x19"], &[], b"");
    check(&[b"\xff\xfc\x1f\xff\xfe\x19", b"\xff\xfc\x1f\xff\xfe\x19"], &[], b"");
    // Changes of mind.
    check(&[b"\xff\xfc\x1f\xff\xfb\x1f"], &[], b"\xff\xfd\x1f");
    check(&[b"\xff\xfd\x03\xff\xfd\x03\xff\xfe\x03\xff\xfe\x03"], &[], b"\xff\xfb\x03\xff\xfc\x03");
    // Our own offers sent back ask for the other direction.
    check(&[b"\xff\xfd\x1f\xff\xfb\x19"], &[], b"\xff\xfc\x1f\xff\xfe\x19");
}

#[test]
fn wrapping_follows_the_window() {
    let mut telnet = connected();
    assert_eq!(wraps_at(&mut telnet), 80);
    for (sent, width) in [
        (&b"\xff\xfb\x1f\xff\xfa\x1f\x00\xff\xff\x00\x18\xff\xf0"[..], 255),
        (b"\xff\xfa\x1f\x00\x28\x00\xff\xff\xff\xf0", 40),
        (b"\xff\xfa\x1f\x00\x00\x00\x00\xff\xf0", 80),
        (b"\xff\xfa\x1f\x00\x01\x00\x18\xff\xf0", MIN_WIDTH),
        // A size that is cut short is ignored, and a client that stops reporting has no known size.
        (b"\xff\xfa\x1f\x00\x28\xff\xf0", MIN_WIDTH),
        (b"\xff\xfc\x1f", 80),
    ] {
        assert_eq!(telnet.receive(sent), []);
        assert_eq!(wraps_at(&mut telnet), width);
    }
}

#[test]
fn a_doubled_iac_is_one_byte_of_text() {
    check(&[b"say a\xff\xffb\r\n"], &[line("say a\u{fffd}b")], b"");
}

#[test]
fn a_prompt_ends_in_the_mark_that_was_agreed() {
    for (answer, mark) in [
        (&b"\xff\xfd\x19"[..], &b"\xff\xef"[..]),
        (b"\xff\xfe\x19", b"\xff\xf9"),
        (b"", b"\xff\xf9"),
        (b"\xff\xfd\x03", b""),
        (b"\xff\xfd\x03\xff\xfd\x19", b"\xff\xef"),
    ] {
        let mut telnet = connected();
        telnet.receive(answer);
        telnet.take_output();
        telnet.write_prompt();
        telnet.receive(b"look\r\n");
        telnet.write_text("A hall.");
        telnet.write_prompt();
        telnet.write_text("Ada says hello.");
        telnet.write_prompt();
        telnet.write_prompt();
        let expected = [b"> ", mark, b"A hall.\r\n> ", mark, b"\r\nAda says hello.\r\n> ", mark].concat();
        assert_eq!(telnet.take_output(), expected);
    }
}

#[test]
fn a_character_survives_being_cut_between_reads() {
    check(&[b"say caf\xc3", b"\xa9\r\n"], &[line("say café")], b"");
    check(&[b"say ", b"\xf0", b"\x9f", b"\x8e", b"\xad", b"\r", b"\n"], &[line("say \u{1f3ad}")], b"");
    assert_eq!(shown(&mut connected(), "café \u{1f3ad}"), "café \u{1f3ad}\r\n");
}

#[test]
fn erasing_takes_whole_characters() {
    check(&["\x08lé\x08o\u{1f3ad}\x7fok\n".as_bytes()], &[line("look")], b"");
    check(&[b"look\xc3\xa9\xff\xf7\n"], &[line("look")], b"");
    check(&[b"look\xa9\x08\n"], &[line("look")], b"");
    check(&[b"wait\xff\xf8look\n"], &[line("look")], b"");
}

#[test]
fn an_interrupt_drops_the_line_so_far() {
    for interrupt in [&b"\x03"[..], b"\x04", b"\xff\xf4", b"\xff\xec"] {
        check(&[b"wait", interrupt, b"look\n"], &[Received::Interrupt, line("look")], b"");
    }
}

#[test]
fn a_line_over_the_limit_is_refused_once_and_the_next_one_works() {
    let longest = "x".repeat(MAX_LINE_BYTES);
    check(&[longest.as_bytes(), b"\r\n"], &[line(&longest)], b"");
    check(&[longest.as_bytes(), b"x\r\nlook\r\n"], &[Received::TooLong, line("look")], b"");
    check(&[longest.as_bytes(), b"xx\x08\n"], &[Received::TooLong], b"");
    check(&[longest.as_bytes(), b"x\xff\xf8look\n"], &[line("look")], b"");
}

#[test]
fn endless_input_takes_bounded_memory() {
    let mut telnet = connected();
    let flood = vec![b'x'; 100_000];
    for read in [&flood[..], b"\xff\xfa\x1f", &flood, b"\xff\xf0"] {
        assert_eq!(telnet.receive(read), []);
    }
    assert!(telnet.line.len() + telnet.subnegotiation.len() <= MAX_LINE_BYTES + MAX_SUBNEGOTIATION_BYTES);
    assert_eq!(telnet.receive(b"\nlook\n"), [Received::TooLong, line("look")]);
    assert_eq!(wraps_at(&mut telnet), 80);
}

#[test]
fn a_command_ends_a_subnegotiation_that_was_left_open() {
    check(&[b"\xff\xfa\x18abc\xff\xfd\x63look\n"], &[line("look")], b"\xff\xfc\x63");
}

#[test]
fn only_a_line_of_its_own_starts_at_the_margin() {
    let mut telnet = connected();
    telnet.receive(b"\xff\xfb\x1f\xff\xfa\x1f\x00\x14\x00\x18\xff\xf0");
    assert_eq!(shown(&mut telnet, "A hall.\r\n\nExits: up"), "A hall.\r\n\r\nExits: up\r\n");
    assert_eq!(
        shown(&mut telnet, "Kit says: well      Ada gives up"),
        "Kit says: well\r\n  Ada gives up\r\n"
    );
    assert_eq!(shown(&mut telnet, "Kit:\tno\r\x1b[2KAda"), "Kit: no[2KAda\r\n");
    assert_eq!(shown(&mut telnet, &"劇".repeat(11)), format!("{}\r\n  劇劇\r\n", "劇".repeat(9)));
}

fn subnegotiation(option: u8, data: &[u8]) -> Vec<u8> {
    [&[IAC, SB, option], data, &[IAC, SE]].concat()
}

/// What the server sends after the client has sent `bytes`.
fn answer(telnet: &mut Telnet, bytes: &[u8]) -> Vec<u8> {
    telnet.receive(bytes);
    telnet.take_output()
}

fn hall() -> Room {
    let exits = vec![("north".into(), 7), ("back_stairs".into(), 8)];
    Room { number: 5, name: "Hall".into(), area: "manor".into(), exits }
}

#[test]
fn text_is_sent_and_read_in_the_character_set_that_the_client_accepts() {
    for (reply, sent, typed) in [
        (&b"\x02utf-8"[..], "é “ÿ” 劇\r\n".as_bytes(), "é".as_bytes()),
        (b"\x03", "é “ÿ” 劇\r\n".as_bytes(), "é".as_bytes()),
        (b"\x02ISO-8859-1", b"\xe9 \"\xff\xff\" ?\r\n", b"\xe9"),
        (b"\x02US-ASCII", b"? \"?\" ?\r\n", "é".as_bytes()),
    ] {
        let mut telnet = connected();
        let request = subnegotiation(CHARSET, b"\x01;UTF-8;ISO-8859-1;US-ASCII");
        assert_eq!(answer(&mut telnet, &[IAC, DO, CHARSET]), request);
        assert_eq!(answer(&mut telnet, &subnegotiation(CHARSET, reply)), b"");
        telnet.write_text("é “ÿ” 劇");
        assert_eq!(telnet.take_output(), sent);
        assert_eq!(telnet.receive(&[typed, b"\n"].concat()), [line("é")]);
    }
}

#[test]
fn a_clients_request_for_a_character_set_is_answered_unless_it_crosses_ours() {
    let mut telnet = connected();
    assert_eq!(answer(&mut telnet, &subnegotiation(CHARSET, b"\x01 UTF-8")), b"");
    assert_eq!(answer(&mut telnet, &[IAC, WILL, CHARSET]), [IAC, DO, CHARSET]);
    for (request, reply) in [
        (&b"\x01 latin1 utf-8"[..], &b"\x02utf-8"[..]),
        (b"\x01[TTABLE]\x01;KOI8-R;US-ASCII", b"\x02US-ASCII"),
        (b"\x01;KOI8-R", b"\x03"),
        (b"\x01", b"\x03"),
    ] {
        assert_eq!(answer(&mut telnet, &subnegotiation(CHARSET, request)), subnegotiation(CHARSET, reply));
    }
    answer(&mut telnet, &[IAC, DO, CHARSET]);
    assert_eq!(
        answer(&mut telnet, &subnegotiation(CHARSET, b"\x01;UTF-8")),
        subnegotiation(CHARSET, b"\x03")
    );
}

#[test]
fn colour_follows_the_terminals_type_and_marks_places_exits_and_all_of_a_speech() {
    let mut telnet = connected();
    telnet.enter(hall());
    assert_eq!(answer(&mut telnet, &[IAC, WILL, TERMINAL_TYPE]), subnegotiation(TERMINAL_TYPE, &[SEND]));
    telnet.receive(&subnegotiation(TERMINAL_TYPE, b"\0DUMB"));
    assert_eq!(shown(&mut telnet, "Hall\nExits: up."), "Hall\r\nExits: up.\r\n");

    telnet.receive(&subnegotiation(TERMINAL_TYPE, b"\0xterm"));
    telnet.receive(&[&[IAC, WILL, WINDOW_SIZE][..], &subnegotiation(WINDOW_SIZE, &[0, 20, 0, 24])].concat());
    let mut marked = |text| shown(&mut telnet, text).replace("\x1b[0m", ">").replace("\x1b[", "<");
    assert_eq!(marked("Hall\nBare.\nExits: up."), "<1;36mHall>\r\nBare.\r\n<32mExits: up.>\r\n");
    assert_eq!(marked("Hall"), "Hall\r\n");
    assert_eq!(marked("Try \"a\" or \"b\"."), "Try \"a\" or \"b\".\r\n");
    assert_eq!(
        marked("Bo says, \"Hi.\" Cy \x1b[0mleaves. \"Oh\""),
        "Bo says, <33m\"Hi.\" Cy>\r\n<33m  [0mleaves. \"Oh\">\r\n"
    );
}

#[test]
fn rooms_go_to_a_gmcp_client_unless_it_leaves_out_their_module() {
    let info = br#"Room.Info {"area":"manor","exits":{"back stairs":8,"n":7},"name":"Hall","num":5}"#;
    let json =
        |sent: &[u8]| serde_json::from_slice::<serde_json::Value>(&sent[b"Room.Info ".len()..]).unwrap();
    let mut telnet = connected();
    telnet.enter(hall());
    assert_eq!(telnet.take_output(), b"");
    let sent = answer(&mut telnet, &[IAC, DO, GMCP]);
    assert_eq!(json(&sent[3..sent.len() - 2]), json(info));

    let mut gmcp = |message: &str| answer(&mut telnet, &subnegotiation(GMCP, message.as_bytes()));
    assert_eq!(gmcp("core.ping"), subnegotiation(GMCP, b"Core.Ping"));
    assert_eq!(gmcp("Core.Supports.Set {"), b"");
    assert_eq!(gmcp(r#"Core.Supports.Set ["Char 1"]"#), b"");
    assert_eq!(gmcp(r#"Core.Supports.Add ["Room 1"]"#), sent);
    assert_eq!(gmcp(r#"Core.Supports.Remove ["Room"]"#), b"");
    telnet.enter(hall());
    assert_eq!(telnet.take_output(), b"");
}

/// Random bytes alone would seldom spell a command.
fn fragment() -> impl Strategy<Value = Vec<u8>> {
    let meaningful: &[&[u8]] = &[b"\r", b"\n", b"\0", b"\x08", b"\xff", b"\xff\xf0", b"look", b"\xc3\xa9"];
    prop_oneof![
        any::<u8>().prop_map(|byte| vec![byte]),
        select(meaningful).prop_map(<[u8]>::to_vec),
        (EOF..=IAC).prop_map(|command| vec![IAC, command]),
        (
            WILL..=DONT,
            select(&[SUPPRESS_GO_AHEAD, END_OF_RECORD, WINDOW_SIZE, TERMINAL_TYPE, CHARSET, MSSP, GMCP, 99])
        )
            .prop_map(|(verb, option)| vec![IAC, verb, option]),
        any::<u8>().prop_map(|width| vec![IAC, SB, WINDOW_SIZE, 0, width, 0, 24, IAC, SE]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(854),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cutting_the_input_anywhere_changes_nothing(fragments in vec(fragment(), 0..30)) {
        let play = |reads: &[&[u8]]| {
            let mut telnet = Telnet::new(8);
            let received: Vec<_> = reads.iter().flat_map(|read| telnet.receive(read)).collect();
            telnet.write_prompt();
            (received, telnet.width, telnet.take_output())
        };
        let input = fragments.concat();
        let whole = play(&[&input]);
        prop_assert_eq!(&play(&input.chunks(1).collect::<Vec<_>>()), &whole);
        for cut in 0..input.len() {
            prop_assert_eq!(&play(&[&input[..cut], &input[cut..]]), &whole);
        }
    }

    #[test]
    fn wrapped_text_fits_is_indented_and_loses_nothing(text in "[a-cé劇 -]{0,200}", width in 20..60u8) {
        let mut telnet = connected();
        telnet.receive(&[IAC, WILL, WINDOW_SIZE, IAC, SB, WINDOW_SIZE, 0, width, 0, 24, IAC, SE]);
        let output = shown(&mut telnet, &text);
        for (index, row) in output.split_terminator("\r\n").enumerate() {
            prop_assert!(textwrap::core::display_width(row) <= width.into());
            prop_assert!(index == 0 || row.is_empty() || row.starts_with("  "));
        }
        prop_assert_eq!(output.replace([' ', '\r', '\n'], ""), text.replace(' ', ""));
    }
}
