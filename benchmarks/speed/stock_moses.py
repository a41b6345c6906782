"""`sacremoses normalize tokenize` without escaping, which its own command cannot switch off."""

import sys

from sacremoses import MosesPunctNormalizer, MosesTokenizer

if __name__ == "__main__":
    normalizer, tokenizer = MosesPunctNormalizer(sys.argv[1]), MosesTokenizer(sys.argv[1])
    for line in sys.stdin:
        print(tokenizer.tokenize(normalizer.normalize(line), return_str=True, escape=False))
