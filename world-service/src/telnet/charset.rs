//! The character sets that a client can choose with the CHARSET option (RFC 2066).

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Charset {
    Utf8,
    Latin1,
    Ascii,
}

impl Charset {
    /// What is offered, the best first. The first byte separates the names.
    pub const OFFER: &[u8] = b";UTF-8;ISO-8859-1;US-ASCII";

    pub fn named(name: &[u8]) -> Option<Self> {
        match &name.to_ascii_uppercase()[..] {
            b"UTF-8" | b"UTF8" => Some(Self::Utf8),
            b"ISO-8859-1" | b"ISO_8859-1" | b"LATIN1" => Some(Self::Latin1),
            b"US-ASCII" | b"ASCII" => Some(Self::Ascii),
            _ => None,
        }
    }

    /// The best of those that a client's request lists, with the client's name for it.
    pub fn choose(request: &[u8]) -> Option<(Self, &[u8])> {
        // A client that takes translation tables says so first, with a byte for their version.
        let list = request.strip_prefix(b"[TTABLE]").map_or(Some(request), |rest| rest.get(1..))?;
        let (separator, names) = list.split_first()?;
        let known = names.split(|byte| byte == separator).filter_map(|name| Some((Self::named(name)?, name)));
        known.min_by_key(|(charset, _)| *charset as u8)
    }

    /// A character that the set lacks becomes a look-alike, or else `?`.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let highest = match self {
            Self::Utf8 => return text.into(),
            Self::Latin1 => u8::MAX,
            Self::Ascii => 0x7f,
        };
        let substitute = |c| match c {
            '‘' | '’' => b'\'',
            '“' | '”' => b'"',
            '‐'..='—' => b'-',
            _ => b'?',
        };
        text.chars()
            .map(|c| u8::try_from(c).ok().filter(|byte| *byte <= highest).unwrap_or(substitute(c)))
            .collect()
    }

    pub fn decode(self, bytes: &[u8]) -> String {
        match self {
            Self::Latin1 => bytes.iter().copied().map(char::from).collect(),
            Self::Utf8 | Self::Ascii => String::from_utf8_lossy(bytes).into_owned(),
        }
    }
}
