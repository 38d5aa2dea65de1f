//! Checks a narrator's template, such as `{actor} {give} {a Thing} to {Whom}.`

use troupe_diagnostics::{Code, KeyPath};
use troupe_language::{Referent, Segment, Template, TemplateError, closest, has_verb_ending};
use troupe_logic::Name;

use crate::Compiler;

impl Compiler<'_> {
    /// A narrator's template that may mention the `bound` variables.
    pub fn template(&mut self, path: &KeyPath, text: &str, bound: &[Name]) -> Template {
        let template = Template::parse(text).unwrap_or_else(|TemplateError { at, message }| {
            let help =
                "braces hold `actor`, a Variable, `a Variable`, `their` or a verb; write `{{` for a brace";
            self.mistakes.add(Code::Wording, path, message).within(at).help(help);
            Template::default()
        });
        self.check_bound(path, text, &template.variables(), bound);
        for segment in template.segments() {
            if let (Segment::Mention(Referent::Id(id), _), Some(ids)) = (segment, self.ids)
                && !ids.contains(id)
            {
                self.mistakes
                    .unknown(path, "place, thing or character", id, ids.iter().map(Name::as_str))
                    .at_word(text, id);
            }
            // Any small word is taken for a verb, so a slip in a name would be conjugated.
            let Segment::Verb(verb) = segment else { continue };
            let by_case = bound.iter().find(|name| name.to_lowercase() == verb.as_str() && **name != "Actor");
            let by_slip = closest(verb, ["actor", "their", "themselves"]).map(Name::from);
            if let Some(meant) =
                by_slip.as_ref().or(by_case.filter(|name| !template.variables().contains(name)))
            {
                let mistake =
                    self.mistakes.add(Code::Wording, path, format!("`{{{verb}}}` would be read as a verb"));
                mistake.at_word(text, verb).help(format!("did you mean `{{{meant}}}`?"));
            } else if has_verb_ending(verb) {
                let mistake =
                    self.mistakes.add(Code::Wording, path, format!("`{{{verb}}}` would get a second ending"));
                mistake.at_word(text, verb).help("write a verb as it goes with \"you\", such as `{give}`");
            }
        }
        template
    }
}
