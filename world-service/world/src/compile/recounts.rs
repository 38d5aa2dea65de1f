//! Compiles how each action is spoken of afterwards: from `[recount]`, or else from the start of its `tell`.

use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_language::{
    Form, Param, Part, Referent, Segment, Template, Wording, is_article, is_function_word, plain_verb,
};
use troupe_logic::Name;
use troupe_model::{Recount, Signature};

use crate::spec::WorldSpec;

/// The marks that end the first clause of a `tell`.
const STOPS: [char; 8] = [',', '.', ';', ':', '!', '?', '"', '\n'];

pub(super) fn add(spec: &WorldSpec, actions: &mut [Signature], mistakes: &mut Mistakes) {
    for act in spec.recount.keys().filter(|act| !spec.action.contains_key(*act)) {
        mistakes.unknown(
            &KeyPath::of(&["recount", act]),
            "action",
            act,
            spec.action.keys().map(Name::as_str),
        );
    }
    for (signature, action) in actions.iter_mut().zip(spec.action.values()) {
        let Some(written) = spec.recount.get(&signature.act) else {
            let tell = action.tell.first().filter(|_| signature.wordings.is_empty());
            signature.recounts.extend(tell.and_then(|tell| first_clause(tell, &signature.params)));
            continue;
        };
        for (index, text) in written.iter().enumerate() {
            if let Some(recount) = first_clause(text, &signature.params) {
                signature.recounts.push(recount);
                continue;
            }
            let path = KeyPath::of(&["recount", &signature.act]).index(index);
            mistakes.add(Code::Wording, &path, "this is no clause about the action").help(
                "write a subject, a verb in braces and the rest, as in \"{actor} {ring} {Bell}\"; \
                 besides `{actor}` and `{their}`, name only the action's arguments",
            );
        }
    }
}

/// `None` if the clause has no verb, or names something that is no argument.
fn first_clause(text: &str, params: &[Param]) -> Option<Recount> {
    let (mut parts, mut verb_at) = (Vec::new(), None);
    for segment in Template::parse(text).ok()?.0 {
        match segment {
            Segment::Plain(plain) => {
                let words = plain.split(STOPS).next().unwrap_or_default().split_whitespace();
                parts.extend(words.map(|word| Part::Word(word.into())));
                if plain.contains(STOPS) {
                    break;
                }
            }
            Segment::Verb(_) if verb_at.is_some() => {
                parts.pop_if(|last| matches!(last, Part::Word(word) if is_function_word(word)));
                break;
            }
            Segment::Verb(verb) => {
                verb_at = Some(parts.len());
                parts.push(Part::Word(verb));
            }
            Segment::Mention(_, Form::Their) if verb_at.is_some() => {
                parts.push(Part::Word(Recount::THEIR.into()))
            }
            Segment::Mention(Referent::Variable(name), Form::Definite)
                if name == "Actor" && parts.is_empty() => {}
            Segment::Mention(Referent::Variable(name), Form::Definite | Form::Indefinite) => {
                parts.push(Part::Param(params.iter().position(|param| param.name == name)?));
            }
            Segment::Mention(..) => return None,
            Segment::Optional(_) => {}
        }
    }
    let verb_at = verb_at.or_else(|| find_verb(&mut parts))?;
    let phrase = Wording(parts.split_off(verb_at));
    if let Some(Part::Word(first)) = parts.first_mut()
        && (is_function_word(&first.to_lowercase()) || first.starts_with("Some"))
    {
        *first = first.to_lowercase().into();
    }
    Some(Recount { subject: Wording(parts), phrase })
}

/// Finds the verb in prose such as "The bell falls", and gives it its plain form.
fn find_verb(parts: &mut [Part]) -> Option<usize> {
    let (at, verb) = parts.windows(2).enumerate().find_map(|(at, pair)| match pair {
        [Part::Word(before), _] if is_article(&before.to_lowercase()) => None,
        [_, Part::Word(word)] => Some((at + 1, plain_verb(word)?)),
        _ => None,
    })?;
    parts[at] = Part::Word(verb.into());
    Some(at)
}
