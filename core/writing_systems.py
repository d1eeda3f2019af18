"""Which writing systems a PDF of ours can show. Others need shaping, or a font too large to ship."""

import re

# Latin, Greek, Cyrillic, Armenian and Georgian.
_ALPHABETS = r"\n\x20-\x7e\xa0-\u0525\u0531-\u058a\u10a0-\u10fa\u1e00-\u1ffe"
_SIGNS = r"\u2000-\u2027\u202f-\u205f\u20a0-\u214f\u2212"
_EAST_ASIAN = r"\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff9f"

EAST_ASIAN = re.compile(f"([{_EAST_ASIAN}]+)")
UNPRINTABLE = re.compile(f"[^{_ALPHABETS}{_SIGNS}{_EAST_ASIAN}]")
