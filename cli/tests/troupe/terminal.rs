//! The parts of the player's terminal client that need no terminal.

use troupe::player::{Input, Outbox, lay_out, read_plain};
use troupe_model::protocol::PlayerToWorld;
use troupe_model::text::MAX_LINE_BYTES;

fn typed(last_number: u64) -> Outbox {
    let mut outbox = Outbox::default();
    outbox.put("wave".into());
    outbox.welcome(last_number);
    outbox
}

fn due(outbox: &mut Outbox) -> Option<u64> {
    let PlayerToWorld::Line { number, .. } = outbox.take_due()? else { return None };
    Some(number)
}

#[test]
fn a_resent_line_keeps_its_number_whether_or_not_it_was_committed() {
    for last_number in [5, 7, 8] {
        let mut outbox = typed(7);
        assert_eq!([due(&mut outbox), due(&mut outbox)], [Some(8), None]);
        outbox.part();
        outbox.welcome(last_number);
        assert_eq!(due(&mut outbox), Some(8));
        outbox.done(8);
        outbox.put("bow".into());
        assert_eq!(due(&mut outbox), Some(9));
    }
}

#[test]
fn a_line_typed_during_a_break_is_numbered_after_the_welcome() {
    let mut outbox = typed(7);
    assert_eq!([outbox.part(), outbox.part()], [true, false]);
    assert_eq!(due(&mut outbox), None);
    outbox.welcome(20);
    assert_eq!(due(&mut outbox), Some(21));
}

#[test]
fn another_journal_does_not_take_the_line_for_a_repeat() {
    let mut outbox = typed(7);
    assert_eq!(due(&mut outbox), Some(8));
    outbox.part();
    outbox.forget_numbers();
    outbox.welcome(20);
    assert_eq!(due(&mut outbox), Some(21));
}

#[test]
fn continuations_are_indented_only_where_there_is_a_width() {
    let text = "Ada says, \"mind the step\"\n\n  a lamp";
    assert_eq!(lay_out(text, Some(16)), "Ada says, \"mind\n  the step\"\n\n  a lamp\n");
    assert_eq!(lay_out(text, None), format!("{text}\n"));
    assert_eq!(lay_out("abcdefgh", Some(1)).replace([' ', '\n'], ""), "abcdefgh");
}

#[test]
fn nothing_from_the_world_moves_the_cursor() {
    assert_eq!(lay_out("a\u{1b}[2Jb\rc\u{8}\u{9b}\u{202e}\r\nd", None), "a[2Jb c\nd\n");
}

fn read(source: &[u8]) -> Vec<Input> {
    let (sender, mut inputs) = tokio::sync::mpsc::channel(16);
    read_plain(source, &sender);
    std::iter::from_fn(|| inputs.try_recv().ok()).collect()
}

#[test]
fn any_editors_file_is_read() {
    assert_eq!(
        read(b"\xEF\xBB\xBFlook\r\n\r\nsay caf\xE9\n QUIT "),
        [Input::Line("look".into()), Input::Line("say caf\u{FFFD}".into()), Input::Quit]
    );
}

#[test]
fn a_long_line_is_refused_whole_and_the_next_is_read() {
    let longest = "a".repeat(MAX_LINE_BYTES);
    assert_eq!(
        read(format!("\u{FEFF}{longest}\r\n{longest}a\n{longest}{longest}\nlook\n").as_bytes()),
        [Input::Line(longest), Input::TooLong, Input::TooLong, Input::Line("look".into())]
    );
}
