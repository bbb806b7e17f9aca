"""A file to a saved chi-square list as a whole process, beside a script that only reads and counts."""

import sys
import tempfile
from pathlib import Path

from harness import compare, times
from inputs import corpus_path
from measuring import TEXTFS, as_process

SCRIPT = """
import sys, pandas
from sklearn.feature_extraction.text import CountVectorizer
CountVectorizer().fit_transform(pandas.read_csv(sys.argv[1], keep_default_na=False).text)
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name in ("sms", "newsgroups", "tenfold", "million"):
            path, out = corpus_path(name), Path(folder, "terms.txt")
            peer, peer_peak = as_process(sys.executable, "-c", SCRIPT, path)
            for size in (["--size", 100], []):
                seconds, peak = as_process(
                    TEXTFS, "select", path, "--method", "chi2", *size, "--test-share", 0, "--out", out
                )
                what = f"{name}, file to vocabulary, size {'given' if size else 'suggested'}"
                compare(what, seconds, peer, "pandas and CountVectorizer", 2)
                share = times(peak * 1e6 / path.stat().st_size)
                print(f"  peak {peak:,.0f} MB, {share} the file; the script's {peer_peak:,.0f} MB")


if __name__ == "__main__":
    main()
