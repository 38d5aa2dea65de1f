//! What an act means to a mind, beside the words that it has for people.

use troupe_logic::Term;

const PAYLOAD: &str = "payload";
const VARIABLE: &str = "$var";

/// The most that one payload may take, as text.
pub const MAX_BYTES: usize = 16 << 10;

/// `items` as one argument of an act. Variables are quoted, so that no condition on the way binds them.
pub fn pack(items: impl IntoIterator<Item = Term>) -> Term {
    let quoted = |part: &Term| match part {
        Term::Var(name) => Some(Term::new(VARIABLE, [Term::text(name)])),
        _ => None,
    };
    Term::new(PAYLOAD, [Term::list(items).replaced(&quoted)])
}

pub fn is_payload(arg: &Term) -> bool {
    matches!(arg.parts(), (PAYLOAD, [items]) if items.as_list().is_some())
}

/// The items of the payload among `args`, if there is one.
pub fn unpack(args: &[Term]) -> Option<Vec<Term>> {
    let unquoted = |part: &Term| match part.parts() {
        (VARIABLE, [Term::Text(name)]) if name.is_variable() => Some(Term::var(name)),
        _ => None,
    };
    let items = args.iter().find(|arg| is_payload(arg))?.args()[0].args();
    Some(items.iter().map(|item| item.replaced(&unquoted)).collect())
}
