"""Archives laid out as the official ones are, and a server for them that can misbehave."""

import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import yaml

from jhu_robust.corpus.catalogue import load_catalogue


def lines(texts):
    return "".join(f"{text}\n" for text in texts).encode()


def sides(stem, pairs, languages=("fr", "en")):
    return {
        f"{stem}.{code}": lines(texts)
        for code, texts in zip(languages, zip(*pairs, strict=True), strict=True)
    }


def mtnt(pairs, ids=1):
    return lines(f"{number}\t" * ids + f"{source}\t{target}" for number, (source, target) in enumerate(pairs))


def sgml(stem, pairs, languages=("fr", "en")):
    files = {}
    for role, code, texts in zip(("src", "ref"), languages, zip(*pairs, strict=True), strict=True):
        segments = [f'<seg id="{n}">{escape(text, quote=False)}</seg>' for n, text in enumerate(texts, 1)]
        root = f'<{role}set setid="news" srclang="any"' + f' trglang="{code}"' * (role == "ref") + ">"
        document = f'<doc sysid="ref" docid="1" genre="news" origlang="{languages[0]}">'
        content = [root, document, "<p>", *segments, "</p>", "</doc>", f"</{role}set>"]
        files[f"{stem}-{''.join(languages)}-{role}.{code}.sgm"] = lines(content)
    return files


def french_archives(text):
    """`text(name)` gives the French-English pairs of the catalogue's corpus of that name."""

    def turned(name):
        return [pair[::-1] for pair in text(name)]

    giga = sides("giga-fren.release2.fixed", text("giga-fren"))
    return {
        "europarl-v7": sides("training/europarl-v7.fr-en", text("europarl-v7")),
        "news-commentary-v10": sides("news-commentary-v10.fr-en", text("news-commentary-v10")),
        "commoncrawl": sides("commoncrawl.fr-en", text("commoncrawl")),
        "un": sides("un/undoc.2000.fr-en", text("un")),
        "giga-fren": {f"{name}.gz": gzip.compress(content, mtime=0) for name, content in giga.items()},
        "tatoeba-fr": {"fra.txt": lines(f"{en}\t{fr}\tCC-BY 2.0" for fr, en in text("tatoeba-fr"))},
        "wmt15-dev": sgml("dev/newsdiscussdev2015", text("newsdiscussdev2015")),
        "wmt15-test": sgml("test/newsdiscusstest2015", text("newsdiscusstest2015"))
        | sgml("test/newsdiscusstest2015", turned("newsdiscusstest2015"), ("en", "fr")),
        "mtnt": {
            "MTNT/train/train.fr-en.tsv": mtnt(text("mtnt-train")),
            "MTNT/train/train.en-fr.tsv": mtnt(turned("mtnt-train-reversed")),
            **{f"MTNT/{s}/{s}.fr-en.tsv": mtnt(text(f"mtnt-{s}")) for s in ("valid", "test")},
            **{f"MTNT/{s}/{s}.en-fr.tsv": mtnt(turned(f"mtnt-{s}")) for s in ("valid", "test")},
        },
        "mtnt2019": {
            "MTNT2019/fr-en.final.tsv": mtnt(text("mtnt2019"), ids=2),
            "MTNT2019/en-fr.final.tsv": mtnt(turned("mtnt2019"), ids=2),
        },
    }


def packed(file_name, members):
    content = io.BytesIO()
    if file_name.endswith(".zip"):
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return content.getvalue()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname = tarfile.SYMTYPE, data
                archive.addfile(member)
            else:
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return content.getvalue() if file_name.endswith(".tar") else gzip.compress(content.getvalue(), mtime=0)


class Mirror(ThreadingHTTPServer):
    def __init__(self, overlay):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests, self.faults, self.honours_ranges = {}, [], [], True
        self._overlay, self._checksums = overlay, {}
        overlay.write_text("")
        self.environment = {
            "JHU_ROBUST_MIRROR": f"http://127.0.0.1:{self.server_port}",
            "JHU_ROBUST_CATALOGUE": str(overlay),
            "no_proxy": "127.0.0.1",
        }

    def offer(self, archives):
        """Where the catalogue has a checksum, that of the stand-in takes its place."""
        for name, members in archives.items():
            archive = load_catalogue().archives[name]
            content = self.files[archive.file_name] = packed(archive.file_name, members)
            if archive.checksum:
                algorithm = archive.checksum.partition(":")[0]
                self._checksums[name] = {
                    "checksum": f"{algorithm}:{hashlib.new(algorithm, content).hexdigest()}"
                }
        self._overlay.write_text(yaml.safe_dump({"archives": self._checksums}))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name, wanted = self.path.lstrip("/"), self.headers["Range"]
        self.server.requests.append((name, wanted))
        fault = self.server.faults.pop(0) if self.server.faults else None
        content = self.server.files.get(name)
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted and self.server.honours_ranges else 0
        if content is None or isinstance(fault, int) or start >= len(content):
            self.send_error(fault if isinstance(fault, int) else 416 if content else 404)
            return
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        if fault != "silent cut":
            self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start : (start + len(content)) // 2 if fault else None])

    def log_message(self, *_):
        pass


@contextmanager
def serving(overlay):
    with Mirror(overlay) as mirror:
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield mirror
        finally:
            mirror.shutdown()
