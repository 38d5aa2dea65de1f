//! Bounded: what is at a limit passes, and what is beyond it is refused by its field's name.

use std::fmt::Debug;
use std::sync::Arc;

use prost::Message;
use tonic::{Code, Status};
use troupe_language::{Param, Part, Wording};
use troupe_logic::{Clause, Fact, MAX_DEPTH, Query, Term};
use troupe_model::protocol::*;
use troupe_model::*;
use troupe_proto::{Batched, DESCRIPTORS, MAX_REASON_BYTES, Wire, close_status, v1};

const MIB: usize = 1 << 20;

fn refusal<T: Wire + Debug>(proto: T::Proto) -> String {
    T::from_proto(proto).unwrap_err().to_string()
}

fn nested(depth: usize) -> Term {
    (0..depth).fold(Term::atom("a"), |inner, _| Term::new("f", [inner]))
}

fn branched(nesting: usize, innermost: Term) -> Step {
    let step = Step::Await { on: vec![innermost], ticks: 1, then: vec![], otherwise: vec![] };
    (0..nesting).fold(step, |inner, _| Step::If {
        when: Query::default(),
        then: vec![inner],
        otherwise: vec![],
    })
}

fn pass() -> LeasePass {
    LeasePass { character: "ada".into(), epoch: Epoch(1), key: HostKey([7; 16]) }
}

/// Sends a command whose every field is at its limit, after `spoil` has changed it.
fn command(spoil: impl FnOnce(&mut v1::Command)) -> Result<Vec<HostToBridge>, Status> {
    let mut command = v1::Command {
        pass: Some(pass().to_proto()),
        number: 1,
        act: Some(nested(MAX_DEPTH).to_proto()),
        source: "s".repeat(256),
        mood: (0..64).map(|n| (format!("m{n}"), n)).collect(),
        reason: "r".repeat(4096),
        note: "n".repeat(Command::MAX_NOTE_BYTES),
        traceparent: "t".repeat(128),
        ..Default::default()
    };
    spoil(&mut command);
    let kind = Some(v1::host_to_bridge::Kind::Command(command));
    Ok(HostToBridge::unpack(v1::DriveRequest { messages: vec![v1::HostToBridge { kind }] })?)
}

#[test]
fn a_bad_command_is_refused_by_its_field() {
    let check = |spoil: fn(&mut v1::Command), expected: &str| {
        let status = command(spoil).unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert_eq!(status.message(), format!("messages[0].command.{expected}"));
    };
    command(|_| {}).unwrap();
    check(|c| c.pass = None, "pass: is required, but missing");
    check(|c| c.pass.as_mut().unwrap().key.push(0), "pass.key: is 17 bytes, but must be 16");
    check(|c| c.act = Some(v1::Term::default()), "act.kind: is required, but missing");
    check(|c| c.source.push('s'), "source: is 257 bytes, but the limit is 256");
    check(|c| _ = c.mood.insert("more".into(), 0), "mood: has 65 dimensions, but the limit is 64");
    check(|c| c.mood = [("m".repeat(257), 0)].into(), "mood.key: is 257 bytes, but the limit is 256");
    check(|c| c.reason.push('r'), "reason: is 4097 bytes, but the limit is 4096");
    check(|c| c.note.push('n'), "note: is 65537 bytes, but the limit is 65536");
    check(|c| c.traceparent.push('t'), "traceparent: is 129 bytes, but the limit is 128");
}

#[test]
fn a_malformed_term_is_refused() {
    assert!(refusal::<Term>(nested(MAX_DEPTH + 1).to_proto()).ends_with("[0]: nests more than 24 deep"));
    assert_eq!(
        refusal::<Term>(Term::new("f", [Term::Int(1), Term::var("who")]).to_proto()),
        "compound.args[1].variable: \"who\" is not one word that starts with a capital letter or `_`"
    );
    let bare = v1::term::Kind::Compound(v1::Compound { name: "f".into(), args: vec![] });
    assert!(refusal::<Term>(v1::Term { kind: Some(bare) }).starts_with("compound.args: is empty"));
    assert!(refusal::<Fact>(Term::new("in", [Term::var("X")]).to_proto()).ends_with("it has a variable"));
    assert_eq!(refusal::<Step>(Term::atom("dance").to_proto()), "message: `dance` is not a step");
    assert_eq!(refusal::<Clause>(Term::Int(3).to_proto()), "message: `3` cannot start a rule");
}

#[test]
fn a_clause_nests_one_deeper() {
    let rule = |depth| Term::new(":-", [Term::atom("head"), nested(depth)]).to_proto();
    Clause::from_proto(rule(MAX_DEPTH)).unwrap();
    assert!(refusal::<Clause>(rule(MAX_DEPTH + 1)).ends_with("nests more than 25 deep"));
}

#[test]
fn the_deepest_step_fits_what_decoders_accept() {
    let steps = vec![branched(Step::MAX_NESTING, nested(MAX_DEPTH))];
    let behaviours = vec![Arc::new(Behaviour { steps, ..Behaviour::default() })];
    let annotations = vec![Arc::new(Annotation { behaviours, ..Annotation::new("a", Term::TRUE) })];
    let sent = Answer {
        character: "ada".into(),
        question: Term::TRUE,
        position: Position(1),
        version: 1,
        annotations,
    };
    let bytes = WorldToHost::pack(vec![WorldToHost::Answer(sent.clone())])[0].encode_to_vec();
    let received = WorldToHost::unpack(Message::decode(&*bytes).unwrap()).unwrap();
    assert!(matches!(&received[..], [WorldToHost::Answer(answer)] if *answer == sent));

    assert!(
        refusal::<Step>(branched(Step::MAX_NESTING + 1, Term::TRUE).to_proto()).ends_with("6 branches deep")
    );
    assert!(refusal::<Step>(branched(0, nested(MAX_DEPTH + 1)).to_proto()).ends_with("more than 24 deep"));
}

#[test]
fn a_wording_names_only_params_that_exist() {
    let signature = Signature { wordings: vec![Wording(vec![Part::Param(0)])], ..Signature::default() };
    assert_eq!(
        refusal::<Signature>(signature.to_proto()),
        "wordings[0].parts[0].param: is 0, but the action has 0 params"
    );
}

#[test]
fn an_empty_message_is_refused() {
    let batch = v1::PlayRequest { messages: vec![v1::PlayerToWorld::default()] };
    assert_eq!(
        PlayerToWorld::unpack(batch).unwrap_err().to_string(),
        "messages[0].kind: is required, but missing"
    );
    assert_eq!(refusal::<Receipt>(v1::Receipt::default()), "verdict: is required, but missing");
    assert_eq!(refusal::<Outcome>(v1::Outcome::default()), "ending: is required, but missing");
    assert_eq!(refusal::<WorldInfo>(v1::Primer::default()), "pace: is required, but missing");
    assert_eq!(refusal::<Param>(v1::Param::default()), "slot: is required, but missing");
}

#[test]
fn a_long_error_is_clipped_so_that_it_arrives() {
    let sent = HostToWorld::Fault { pass: pass(), error: "é".repeat(MAX_REASON_BYTES) };
    let Ok(HostToWorld::Fault { error, .. }) = HostToWorld::from_proto(sent.to_proto()) else { panic!() };
    assert!(error.ends_with("é..."));
}

#[test]
fn batches_keep_their_order_and_their_size() {
    let save = |(index, bytes)| HostToWorld::Save {
        pass: pass(),
        checkpoint: Checkpoint { position: Position(index), data: vec![0; bytes] },
    };
    let sent: Vec<_> =
        (0..).zip([1, MIB / 3, MIB / 3, MIB / 3, Checkpoint::MAX_BYTES, 1, 1]).map(save).collect();
    let batches = HostToWorld::pack(sent.clone());
    assert_eq!(batches.iter().map(|batch| batch.messages.len()).collect::<Vec<_>>(), [3, 1, 1, 2]);
    assert!(batches.iter().all(|batch| batch.encoded_len() <= MIB || batch.messages.len() == 1));
    assert!(batches.into_iter().flat_map(|batch| HostToWorld::unpack(batch).unwrap()).eq(sent));
    assert!(HostToWorld::pack(Vec::new()).is_empty());

    let refused = refusal::<HostToWorld>(save((0, Checkpoint::MAX_BYTES + 1)).to_proto());
    assert_eq!(refused, "save.checkpoint.data: is 1048577 bytes, but the limit is 1048576");
}

#[test]
fn each_dismissal_has_its_code() {
    let kinds = [CloseReason::Invalid, CloseReason::Taken, CloseReason::Replaced, CloseReason::Ahead];
    assert_eq!(
        kinds.map(|kind| close_status(kind("why".into())).code()),
        [Code::InvalidArgument, Code::AlreadyExists, Code::Aborted, Code::OutOfRange]
    );
}

#[test]
fn reflection_carries_the_contracts() {
    assert!(String::from_utf8_lossy(DESCRIPTORS).contains("Durable: nothing is sent"));
}
