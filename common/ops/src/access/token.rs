//! A token is its claims, signed with Ed25519: `troupe1.CLAIMS.SIGNATURE`, both in URL-safe base 64.
//!
//! A service needs only the public key, so a new token works without touching any of them.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::signature::{ED25519, Ed25519KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use super::Scope;

/// It has the format's version.
pub(super) const PREFIX: &str = "troupe1.";

/// Short enough for a telnet line, with a name before it.
pub(super) const MAX_BYTES: usize = 1900;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
// A claim that this build does not know may be a limit, and must not be passed over.
#[serde(deny_unknown_fields)]
pub struct Claims {
    /// What logs call it, and what it is revoked by. It is no secret.
    pub id: String,
    pub scope: Scope,
    /// The characters or players that it is limited to, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// When it expires, in seconds of Unix time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<u64>,
}

/// The name, six random hex digits and two that check them. Nobody can say which tokens exist, so
/// without those a mistyped id would be revoked in place of the real one.
pub(super) fn new_id(name: &str, [a, b, c, _]: [u8; 4]) -> String {
    let stem = format!("{name}-{a:02x}{b:02x}{c:02x}");
    format!("{stem}{}", check_digits(&stem))
}

pub(super) fn is_id(id: &str) -> bool {
    id.split_at_checked(id.len().saturating_sub(2)).is_some_and(|(stem, digits)| digits == check_digits(stem))
}

fn check_digits(stem: &str) -> String {
    format!("{:02x}", ring::digest::digest(&ring::digest::SHA256, stem.as_bytes()).as_ref()[0])
}

impl Claims {
    pub(super) fn sign(&self, key: &Ed25519KeyPair) -> String {
        let signed = format!("{PREFIX}{}", BASE64.encode(serde_json::to_vec(self).unwrap_or_default()));
        format!("{signed}.{}", BASE64.encode(key.sign(signed.as_bytes())))
    }

    pub(super) fn verify(token: &str, public_key: &[u8]) -> Option<Self> {
        let (signed, signature) = token.rsplit_once('.').filter(|_| token.len() <= MAX_BYTES)?;
        let key = UnparsedPublicKey::new(&ED25519, public_key);
        key.verify(signed.as_bytes(), &BASE64.decode(signature).ok()?).ok()?;
        Self::unverified(token)
    }

    /// For a token's own holder, who needs no proof.
    pub(super) fn unverified(token: &str) -> Option<Self> {
        let (claims, signature) = token.strip_prefix(PREFIX)?.split_once('.')?;
        BASE64.decode(signature).ok().filter(|signature| signature.len() == 64)?;
        serde_json::from_slice(&BASE64.decode(claims).ok()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use ring::signature::KeyPair;

    use super::*;

    #[test]
    fn a_token_is_good_only_whole_and_under_its_own_key() {
        let [ours, theirs] = [1, 2].map(|seed| Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap());
        let claims =
            Claims { id: "ada-1".into(), scope: Scope::Player, only: vec!["ada".into()], until: None };
        let (token, key) = (claims.sign(&ours), ours.public_key().as_ref());
        assert_eq!(Claims::verify(&token, key), Some(claims.clone()));
        assert_eq!(Claims::verify(&claims.sign(&theirs), key), None);
        for index in 0..token.len() {
            let other = if token[index..].starts_with('A') { "B" } else { "A" };
            assert_eq!(Claims::verify(&[&token[..index], other, &token[index + 1..]].concat(), key), None);
            assert_eq!(Claims::verify(&token[..index], key), None);
        }
    }
}
