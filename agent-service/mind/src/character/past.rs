//! What a character remembers from before the story. `troupe character export` writes these keys, and so can an author.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_language::{Wording, counted, is_article, plain_words};
use troupe_logic::{Name, Term};
use troupe_model::{Definitions, Id, is_default};
use troupe_vocabulary::Compiler;

/// The claims that still make sense in another time and place. Each has two arguments.
pub(crate) const LASTING_CLAIMS: [&str; 9] =
    ["did", "fact", "has", "is", "knows", "lied", "likes", "said", "wants"];

/// Stands for the character itself, so that its file can be used under any id.
pub(crate) const ME: Id = Id::fixed("me");

/// The most occasions that an episode cites.
const MAX_TIMES: i64 = 5;

/// What a character remembers from before the story. Its ids need not be this world's, and `me` is the character.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PastSpec {
    /// What it did, saw and was told, under any names. It speaks of these as long ago.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub episode: IndexMap<Name, EpisodeSpec>,
    /// What it has come to think of each person.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub relationship: IndexMap<Id, RelationshipSpec>,
    /// What it calls each person and thing until it meets them, such as "the cart". A person who is left out is
    /// called by their id.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub called: IndexMap<Id, String>,
}

/// One remembered claim.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EpisodeSpec {
    /// The claim, such as `did(bo, kick(me))` or `not(likes(bo, eels))`.
    pub that: String,
    /// Who told it. With no `teller`, `lie` or `how`, the character saw it.
    #[serde(skip_serializing_if = "is_default")]
    pub teller: Option<Id>,
    /// It is the character's own lie, told for this reason, such as `hide(take(key))`.
    #[serde(skip_serializing_if = "is_default")]
    pub lie: Option<String>,
    /// How else the character came by it.
    #[serde(skip_serializing_if = "is_default")]
    pub how: Option<How>,
    /// From 0 to 100. The more important lasts longer. The default is 40.
    #[serde(skip_serializing_if = "is_default")]
    pub importance: Option<i32>,
    /// From 0 to 100. It is believed from 40. The default is 100, or 54 with a `teller`.
    #[serde(skip_serializing_if = "is_default")]
    pub credence: Option<i32>,
    /// From -100 for a cruel or shameful act, to 100 for a kind one.
    #[serde(skip_serializing_if = "is_default")]
    pub merit: i32,
    /// Whom it was done to.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<Id>,
    /// Whether it is told only to the trusted.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    /// On how many occasions it happened, from 1 to 5. Three make a habit.
    #[serde(skip_serializing_if = "is_default")]
    pub times: Option<i32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Seen,
    Given,
    WorkedOut,
}

/// What has come of knowing one person. It is added to what `toward` sets, and fades as a learned feeling does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RelationshipSpec {
    /// From 0 to 100.
    #[serde(skip_serializing_if = "is_default")]
    pub familiarity: i32,
    /// From -100 to 100.
    #[serde(skip_serializing_if = "is_default")]
    pub liking: i32,
    /// From -100 to 100.
    #[serde(skip_serializing_if = "is_default")]
    pub trust: i32,
    /// The name of the episode that did most for them.
    #[serde(skip_serializing_if = "is_default")]
    pub best: Option<Name>,
    /// The name of the episode that did most against them.
    #[serde(skip_serializing_if = "is_default")]
    pub worst: Option<Name>,
}

impl PastSpec {
    /// The id that it calls by `words`, with or without an article.
    pub(crate) fn named(&self, words: &str) -> Option<&Id> {
        let bare =
            |name: &str| Vec::from_iter(plain_words(name).into_iter().filter(|word| !is_article(word)));
        self.called.iter().find(|(_, name)| bare(name) == bare(words)).map(|(id, _)| id)
    }

    pub(crate) fn check(&self, compiler: &mut Compiler<'_>, path: &KeyPath) {
        for (name, episode) in &self.episode {
            episode.check(compiler, &path.key("episode").key(name));
        }
        for (who, relationship) in &self.relationship {
            let (path, mistakes) = (path.key("relationship").key(who), &mut *compiler.mistakes);
            mistakes.check_range(&path.key("familiarity"), relationship.familiarity, 0..=100);
            mistakes.check_range(&path.key("liking"), relationship.liking, -100..=100);
            mistakes.check_range(&path.key("trust"), relationship.trust, -100..=100);
            for (key, cause) in [("best", &relationship.best), ("worst", &relationship.worst)] {
                if let Some(cause) = cause.as_ref().filter(|cause| !self.episode.contains_key(*cause)) {
                    mistakes.unknown(&path.key(key), "episode", cause, self.episode.keys().map(Name::as_str));
                }
            }
        }
    }
}

impl EpisodeSpec {
    /// Warns of an act that this world's action of that name could not have been. It is no error, since the memory
    /// may be from a world whose action is another.
    pub(crate) fn check_acts(&self, path: &KeyPath, definitions: &Definitions, warnings: &mut Mistakes) {
        let Ok(claim) = self.that.parse::<Term>() else { return };
        claim.walk(&mut |part| {
            let (("did", [_, act]) | ("does", [_, act, _])) = part.parts() else { return };
            let (name, args) = act.parts();
            // Words are remembered as `say(Whom, Tone)`, whatever the action takes.
            let Some(action) = definitions.action(name).filter(|_| name != "say" || args.len() != 2) else {
                return;
            };
            let needed = |wording: &Wording| wording.params().max().map_or(0, |last| last + 1);
            let most = action.params.len();
            let least = action.spoken_wordings().iter().map(needed).min().unwrap_or(most);
            if !(least..=most).contains(&args.len()) {
                let takes = counted(most, "argument");
                let takes = if least == most { takes } else { format!("from {least} to {takes}") };
                let form = Term::new(name, action.params.iter().map(|param| Term::var(&param.name)));
                warnings
                    .add(
                        Code::UnknownAct,
                        &path.key("that"),
                        format!("`{name}` takes {takes}, not {}", args.len()),
                    )
                    .at_word(&self.that, name)
                    .help(format!("write it as `{form}`, or the character cannot speak of it"));
            }
        });
    }

    fn check(&self, compiler: &mut Compiler<'_>, path: &KeyPath) {
        if self.that.is_empty() {
            let mistake = compiler.mistakes.add(Code::Missing, path, "this episode has no `that`");
            mistake.in_key().help("add a claim, such as `that = \"did(bo, take(key))\"`");
        } else if let Some(written) = ground(compiler, &path.key("that"), &self.that) {
            let claim = if let ("not", [denied]) = written.parts() { denied } else { &written };
            match claim.parts() {
                (name, _) if !LASTING_CLAIMS.contains(&name) => {
                    let path = path.key("that");
                    compiler
                        .mistakes
                        .unknown(&path, "kind of claim", name, LASTING_CLAIMS)
                        .at_word(&self.that, name);
                }
                (_, [Term::Atom(_), _]) => {}
                (name, _) => {
                    let message = format!("`{name}` takes an id, and then one more argument");
                    compiler
                        .mistakes
                        .add(Code::RuleSyntax, &path.key("that"), message)
                        .help("write `did(bo, take(key))`");
                }
            }
        }
        if let Some(lie) = &self.lie {
            ground(compiler, &path.key("lie"), lie);
        }
        let sources =
            [("teller", self.teller.is_some()), ("lie", self.lie.is_some()), ("how", self.how.is_some())];
        if let Some((second, _)) = sources.into_iter().filter(|(_, is_given)| *is_given).nth(1) {
            let mistake = compiler.mistakes.add(Code::Clash, &path.key(second), "an episode has one source");
            mistake.in_key().help("keep one of `teller`, `lie` and `how`");
        }
        for (key, value, range) in [
            ("importance", self.importance, 0..=100),
            ("credence", self.credence, 0..=100),
            ("merit", Some(self.merit), -100..=100),
            ("times", self.times, 1..=MAX_TIMES),
        ] {
            if let Some(value) = value {
                compiler.mistakes.check_range(&path.key(key), value, range);
            }
        }
    }
}

/// Reads a term that must have no variable.
fn ground(compiler: &mut Compiler<'_>, path: &KeyPath, text: &str) -> Option<Term> {
    let term = compiler.term(path, text)?;
    if !term.is_ground() {
        let mistake = compiler.mistakes.add(Code::Unbound, path, "a memory cannot have a variable");
        mistake.help("write an id, which starts with a small letter, or `nothing`");
    }
    term.is_ground().then_some(term)
}
