//! The forms of questions, requests and offers, and the intent of each.

use troupe_logic::Term;

use super::claims::does;
use super::framing::Core;
use super::nouns::{GAP, gap};
use super::pattern::{capture, capture_any};
use super::vocabulary::opens_question;
use super::{Meaning, Reader};
use crate::tense::VerbForm;

/// How the words that a form captures are read.
#[derive(Clone, Copy)]
enum Reading {
    Noun,
    Claim,
    /// A claim that the speaker does not believe.
    Doubted,
    /// A clause that lacks its subject, or else an object.
    Gapped,
    /// A verb phrase, for the speaker to do in this tense.
    MyAct(&'static str),
    /// A verb phrase, for the listener to do.
    YourAct,
    /// A noun, which the listener is to give the speaker.
    Wanted,
    /// A person, "have" and a noun, which the listener is to give that person.
    WantedFor,
    /// A noun, which the listener is to show the speaker.
    Shown,
    /// A noun, which the speaker would give the listener.
    Offered,
    /// How the listener is said to be.
    YourState,
    /// A claim that somebody does something, taken to be in this tense.
    Deed(&'static str),
    /// A person, whom the listener may know.
    Acquaintance,
    /// A person other than the speaker and the listener.
    ThirdPerson,
    /// No words, where the question is about anybody at all.
    Anybody,
}

const ASK_HABIT: &str = "ask_habit";
const ASK_HAPPENED: &str = "ask_happened";
const ASK_COMPANY: &str = "ask_company";
/// It needs a period. Without one, "where was it?" asks where it is.
const ASK_ALIBI: &str = "ask_alibi";

/// The times that may follow a question about the past.
const PERIODS: &[&str] = &[
    "$ this morning|noon|afternoon|evening",
    "$ last night",
    "$ yesterday morning|noon|afternoon|evening|night?",
    "$ all day",
    "$ tonight|earlier|lately|recently",
];

/// Each intent's forms, as [patterns](super::pattern). Of two that fit equally well, the first counts.
const FORMS: &[(&str, Reading, &[&str])] = &[
    (ASK_HABIT, Reading::Noun, &["what DO $ do", "what DO $ get up to"]),
    (ASK_HABIT, Reading::Deed("present"), &["$"]),
    (
        "ask_plan",
        Reading::Noun,
        &[
            "where BE? $ BE? going|heading|headed|off to?",
            "what DO? $ want|wants|need|needs|plan|plans|intend|intends to? do|achieve? next|later|here?",
            "what BE? $ BE? planning|after|trying|going|hoping to? do|for? next|later?",
            "what will $ do next|later?",
        ],
    ),
    (
        "ask_doing",
        Reading::Noun,
        &[
            "what is|are|am? $ is|are|am? doing here|there?",
            "what is|are|am? $ is|are|am? up to",
            "what is|are? $ is|are? working|busy on|with",
        ],
    ),
    (
        ASK_HAPPENED,
        Reading::Noun,
        &[
            "what has|is? happened to|with|at|in|on $",
            "what did $ get up to",
            "what did $ do *",
            "what have|has $ done *",
            "what have|has|were|was $ been? doing|up *",
            "how was $",
        ],
    ),
    (ASK_ALIBI, Reading::Noun, &["where was|were $", "where did $ go|sleep", "where have|has $ been"]),
    (
        ASK_COMPANY,
        Reading::Noun,
        &["who|whom was|were $ with", "who|whom did $ talk|speak|chat to|with", "who|whom did $ meet"],
    ),
    (
        "ask_told",
        Reading::ThirdPerson,
        &[
            "what did|has $ tell|told you",
            "what did|has $ say|said to you",
            "what did|were you and $ talk|talking about",
            "what did|were you talk|talking to|with $ about",
        ],
    ),
    (
        "ask_lies",
        Reading::Noun,
        &[
            "did|has|have|is|are|was|were $ been? lie|lied|lying",
            "did|has|have|is|are|was|were $ been? lie|lied|lying to me|you|us|anybody|anyone",
            "did|has|have|is|are|was|were $ been? lie|lied|lying about *",
        ],
    ),
    (
        ASK_HAPPENED,
        Reading::Anybody,
        &[
            "what has|was? been? happened|happening here?",
            "did anything happen",
            "what went on",
            "what did i miss",
        ],
    ),
    (
        "ask_news",
        Reading::Noun,
        &[
            "what else? have|did you heard|hear about|of $",
            "what|is? is|there? the|any? news|gossip|rumours|word of|about|on $",
            "what DO|BE people|they|folk|everyone|everybody say|saying about|of $",
            "has anyone|anybody said|told you? anything about $",
        ],
    ),
    (
        "ask_source",
        Reading::Deed("past"),
        &["who told you that? $", "who says|said that? $", "how DO you know that? $", "did you see $"],
    ),
    ("ask_source", Reading::Noun, &["who told you about $", "how DO you know about $"]),
    (
        "ask_method",
        Reading::Noun,
        &[
            "how did $ do it|that|this",
            "how did $ solve|manage|crack|fix|mend|start|open|find *",
            "how did $ get|make|work * going|go|open|out|through|work|working",
        ],
    ),
    (
        "ask_way",
        Reading::Noun,
        &[
            "how DO|MODAL? i|we|you|one|to MODAL? get|go back? to|into $ from? here?",
            "how DO|MODAL? i|we|you|one|to MODAL? reach $",
            "which|what way is? it? to? $ is?",
            "what? is? the? quickest|best|shortest? way|road|route|directions to $",
            "take|lead|show|guide|direct|point|give me|us the? way|directions? to $",
            "how far is it? to? $",
        ],
    ),
    (
        "ask_where",
        Reading::Noun,
        &[
            "where|whereabouts BE? $ BE? at|kept|hiding?",
            "where DO|has|have|is|would? $ has|have? go|gone|went|got|get to?",
            "where MODAL $ be",
            "where|how DO|MODAL? i|we|one|to MODAL? find $",
            "where DO|MODAL? i|we|one|to MODAL? get|buy $",
            "where DO|have? you last? put|leave|left|keep|see|saw|seen $",
            "where DO you think $ BE",
            "have|did|has? you|anyone|anybody? seen|see $ anywhere|around|about|lately?",
            "i am looking|searching for $",
            "i can not find $",
            "help me find $",
            "is $ around|about|nearby",
        ],
    ),
    (
        "ask_opinion",
        Reading::Noun,
        &[
            "what DO? you think|make of|about $",
            "how DO? you feel about $",
            "how DO you like $",
            "DO you like it $",
            "what? is? your opinion|view of|on|about $",
        ],
    ),
    ("ask_also", Reading::Noun, &["what|how about $"]),
    (
        "ask_how",
        Reading::MyAct("can"),
        &["how DO|MODAL? i|we|you|one|to MODAL? $", "what will|would? happen|happens if i|we|you $"],
    ),
    ("ask_why", Reading::Claim, &["why $", "how come $"]),
    (
        "ask_why",
        Reading::YourState,
        &["what has|is? made|makes|making you so? $", "what are you so? $ about|of|for", "why so $"],
    ),
    ("ask_when", Reading::Claim, &["when $", "what time $"]),
    ("ask_scene", Reading::Deed("past"), &["where did $"]),
    ("ask_when", Reading::Noun, &["when BE? $ BE?"]),
    ("ask_first", Reading::Gapped, &["who $ first", "who first $", "who BE the? first one? to $"]),
    ("ask_who", Reading::Gapped, &["who|whom else? $"]),
    ("ask_what", Reading::Gapped, &["what else? $"]),
    (
        "ask_about",
        Reading::Noun,
        &[
            "whose $ BE it|this|that",
            "whose BE $",
            "what|who BE $ for|like|about?",
            "what|who $ BE for|like|about?",
            "what else? DO|MODAL? you MODAL? know|tell|say me|us? about|of $",
            "more|something|anything|everything|all? about $",
            "have|did? you heard|hear anything? of|about $",
            "know anything|much? about $",
            "describe|explain $",
            "what BE the? wrong|matter with $",
            "how much BE|for $",
            "how much DO $ cost",
            "what DO $ do|mean|say",
            "what colour|size|shape BE $",
            "what DO $ look like",
        ],
    ),
    (
        Meaning::REQUEST,
        Reading::Wanted,
        &[
            "can|could|may|might i|we have|get|borrow|buy $ back?",
            "let me|us have|borrow $",
            "i|we want|need $ back?",
            "i|we would like|love $",
            "i|we want|would like? to have|buy|borrow $",
            "i will have $",
            "hand|give|pass over|back? $ over|back|here?",
            "spare $",
        ],
    ),
    (Meaning::REQUEST, Reading::WantedFor, &["can|could|may|might|let $"]),
    (
        Meaning::OFFER,
        Reading::MyAct("future"),
        &[
            "shall i $",
            "let me $",
            "DO|would you want|like me to $",
            "can|could|may? i can|could|will? $ for you",
        ],
    ),
    (
        Meaning::OFFER,
        Reading::Offered,
        &["DO|would? you? want|need $", "would you like|care for? $", "you can|may have $", "here is $"],
    ),
    (
        Meaning::REQUEST,
        Reading::YourAct,
        &[
            "let us $",
            "shall we $",
            "DO|would you want|like to $",
            "go and $",
            "try to? $",
            "help me|us to? $",
        ],
    ),
    (Meaning::REQUEST, Reading::Shown, &["can|could|may i|we see $", "let me|us see $"]),
    ("ask_whether", Reading::Claim, &["if|whether $ or? not?", "DO you think that? $", "is it true that? $"]),
    (Meaning::TELL, Reading::Claim, &["i think|believe|heard|hear|saw|reckon|know that? $"]),
    (Meaning::TELL, Reading::Doubted, &["i do not think|believe|reckon|suppose that? $", "i doubt that? $"]),
];

impl Reader<'_> {
    /// Every meaning that the grammar finds in a clause, the likeliest first.
    pub(super) fn parses<'s>(&'s self, core: &'s Core) -> impl Iterator<Item = Meaning> + 's {
        let timeless = capture_any(PERIODS, &core.words).or(core.is_today.then_some(&core.words));
        let dated = timeless.into_iter().flat_map(move |words| {
            let period = if core.is_today { "today".into() } else { core.words[words.len()..].join(" ") };
            self.readings(core, words).filter_map(move |meaning| {
                let content = meaning.content.clone()?;
                if [ASK_HAPPENED, ASK_ALIBI, ASK_COMPANY].contains(&meaning.intent.as_str()) {
                    return Some(Meaning::new(
                        &meaning.intent,
                        Some(Term::new("during", [content, Term::text(&*period)])),
                    ));
                }
                // The answer says when it was, so the question need not.
                matches!(content.parts(), ("does", [.., tense]) if *tense == Term::atom("past"))
                    .then_some(meaning)
            })
        });
        dated.chain(
            self.readings(core, &core.words)
                .filter(|meaning| meaning.content != Some(gap()) && meaning.intent != ASK_ALIBI),
        )
    }

    fn readings<'s>(&'s self, core: &'s Core, words: &'s [String]) -> impl Iterator<Item = Meaning> + 's {
        let forms = FORMS
            .iter()
            .filter(|(intent, ..)| *intent != ASK_HABIT || (core.is_habitual && core.is_question));
        let forms = forms.flat_map(|(intent, reading, patterns)| {
            patterns.iter().map(move |pattern| (*intent, *reading, *pattern))
        });
        let formed = forms.filter_map(move |(intent, reading, pattern)| {
            self.read(intent, reading, capture(pattern, words)?)
        });
        let plain = self.plain_forms(core).into_iter();
        formed.chain(plain.filter_map(move |(intent, reading)| self.read(intent, reading, words)))
    }

    /// The forms that have no words of their own: a statement, a question by word order, an order, or a noun alone.
    fn plain_forms(&self, core: &Core) -> Vec<(&'static str, Reading)> {
        let alone = match () {
            () if core.is_embedded => ("ask_about", Reading::Noun),
            () if core.has_please => (Meaning::REQUEST, Reading::Wanted),
            () if core.is_continuation || core.is_question => ("ask_also", Reading::Noun),
            () => (Meaning::MENTION, Reading::Noun),
        };
        // "Kick Bo" is an order, but "Kicked Bo" is not. "Would you mind" takes "-ing".
        let verb = core.words.iter().find(|word| !matches!(word.as_str(), "do" | "not" | "never"));
        let form = verb.and_then(|verb| self.verb(verb)).map(|(_, form)| form);
        let is_order = !opens_question(&core.words)
            && (form == Some(VerbForm::Plain) || (core.is_requested && form.is_some()));
        let order = is_order.then_some((Meaning::REQUEST, Reading::YourAct));
        let claim = (if core.is_question { "ask_whether" } else { Meaning::TELL }, Reading::Claim);
        let known = core.is_recalled.then_some(("ask_whether", Reading::Acquaintance));
        known.into_iter().chain(order).chain([claim, alone]).collect()
    }

    fn read(&self, intent: &str, reading: Reading, words: &[String]) -> Option<Meaning> {
        let handing = |verb: &str, thing: &[String], whom: &[String]| {
            self.noun(thing, "thing")?;
            self.act(&[&[verb.into()], thing, &["to".into()], whom].concat(), false).map(|(act, _)| act)
        };
        let gift = |verb: &str, whom: &str| handing(verb, words, &[whom.into()]);
        let of_claim = |claim: super::claims::Claim| (claim.content, claim.is_denied);
        let (content, is_denied) = match reading {
            // "What are we doing?" is for the listener to say.
            Reading::Noun if words == ["we"] => (self.you(), false),
            Reading::Noun => (self.noun(words, "entity").filter(|noun| *noun != gap())?, false),
            Reading::Claim => self.claim(words, false).map(of_claim)?,
            Reading::Doubted => self.claim(words, false).map(|claim| (claim.content, !claim.is_denied))?,
            Reading::Gapped => {
                let as_subject = self.claim(&[&[GAP.into()], words].concat(), false);
                let readings = as_subject.into_iter().chain(self.claim(words, true));
                readings
                    .min_by_key(|claim| super::meaning::has_part(&claim.content, "unknown"))
                    .map(of_claim)?
            }
            Reading::MyAct(tense) => (does(self.me(), self.act(words, false)?.0, tense), false),
            Reading::YourAct => {
                let forbidden = capture("do? not|never $", words);
                let words = forbidden.or(capture("do $", words)).unwrap_or(words);
                (does(self.you(), self.act(words, false)?.0, "future"), forbidden.is_some())
            }
            Reading::Wanted => (does(self.you(), gift("give", "me")?, "future"), false),
            Reading::WantedFor => {
                let whom = capture("$ have|borrow *", words)?;
                self.noun(whom, "person").filter(|whom| *whom != self.you())?;
                (does(self.you(), handing("give", &words[whom.len() + 1..], whom)?, "future"), false)
            }
            Reading::Shown => (does(self.you(), gift("show", "me")?, "future"), false),
            Reading::Offered => (does(self.me(), gift("give", "you")?, "future"), false),
            Reading::Deed(tense) => {
                let claim = self.claim(words, false)?;
                let ("does", [who, act, _]) = claim.content.parts() else { return None };
                (does(who.clone(), act.clone(), tense), claim.is_denied)
            }
            Reading::Acquaintance => {
                let who = self.noun(words, "person")?;
                let is_person = who.as_atom().is_some_and(|id| self.setting.is_a(id, "person"));
                (is_person || capture("him|her", words).is_some()).then_some(())?;
                (Term::new("knows", [self.you(), who]), false)
            }
            Reading::ThirdPerson => (
                self.noun(words, "person").filter(|who| ![gap(), self.me(), self.you()].contains(who))?,
                false,
            ),
            Reading::Anybody => (gap(), false),
            Reading::YourState => (Term::new("is", [self.you(), Term::text(words.join(" "))]), false),
        };
        Some(Meaning { is_denied, ..Meaning::new(intent, Some(content)) })
    }

    /// The intents that the grammar can give.
    pub(super) fn grammar_intents() -> impl Iterator<Item = &'static str> {
        FORMS.iter().map(|(intent, ..)| *intent).chain([Meaning::ASK, Meaning::MENTION, Meaning::UNKNOWN])
    }

    /// The words that its forms have.
    pub(super) fn grammar_words() -> impl Iterator<Item = &'static str> {
        FORMS.iter().flat_map(|(.., patterns)| *patterns).flat_map(|pattern| pattern.split([' ', '|', '?']))
    }
}
