# docs/data.md explains the keys. Sizes in megabytes are rounded, and those of text are approximate.
archives:
  europarl-v7:
    url: http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz
    checksum: sha256:0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7
    megabytes: 658
    licence: No known restrictions
    citation: "Koehn 2005, Europarl: A Parallel Corpus for Statistical Machine Translation"
  news-commentary-v10:
    url: http://www.statmt.org/wmt15/training-parallel-nc-v10.tgz
    checksum: sha256:11e053e7ea29e87e69a1ad05e61cb559820947ecec144ea8c1d6cf05017c9602
    megabytes: 125
    licence: &wmt Free for research, by WMT's terms
    citation: &wmt15 Bojar et al. 2015, Findings of the 2015 Workshop on Statistical Machine Translation
  commoncrawl:
    url: http://www.statmt.org/wmt13/training-parallel-commoncrawl.tgz
    checksum: sha256:c7a74e2ea01ac6c920123108627e35278d4ccb5701e15428ffa34de86fa3a9e5
    megabytes: 918
    licence: *wmt
    citation: Smith et al. 2013, Dirt Cheap Web-Scale Parallel Text from the Common Crawl
  un:
    url: http://www.statmt.org/wmt13/training-parallel-un.tgz
    checksum: sha256:29141b5c1eba149a94f7a59d3b1a834b2e47fe0f8758d68dcd77a3d3f497ee47
    megabytes: 2366
    licence: *wmt
    citation: "Eisele and Chen 2010, MultiUN: A Multilingual Corpus from United Nation Documents"
  giga-fren:
    url: http://www.statmt.org/wmt10/training-giga-fren.tar
    checksum: sha256:3ff8319f6919393520559bfbc7ad6a747ec81b3abc7be9993b338d4b017b4d9a
    megabytes: 2595
    licence: *wmt
    citation: Callison-Burch et al. 2009, Findings of the 2009 Workshop on Statistical Machine Translation
  wmt15-dev:
    url: http://www.statmt.org/wmt15/dev-v2.tgz
    licence: *wmt
    citation: *wmt15
  wmt15-test:
    url: https://statmt.org/wmt15/test.tgz
    file: wmt15-test.tgz
    checksum: md5:67e3beca15e69fe3d36de149da0a96df
    licence: *wmt
    citation: *wmt15
  wmt16-test:
    url: https://data.statmt.org/wmt16/translation-task/test.tgz
    file: wmt16-test.tgz
    checksum: md5:3d809cd0c2c86adb2c67034d15c4e446
    licence: *wmt
    citation: &wmt16 Bojar et al. 2016, Findings of the 2016 Conference on Machine Translation
  wmt16-it:
    url: http://data.statmt.org/wmt16/it-translation-task/wmt16-it-task-references.tgz
    licence: *wmt
    citation: *wmt16
  wmt18-biomedical:
    note: It has no direct address. Get the Medline test set from the task's organisers, one sentence a line.
    licence: The task organisers' terms
    citation: Neves et al. 2018, Findings of the WMT 2018 Biomedical Translation Shared Task
  mtnt:
    url: https://github.com/pmichel31415/mtnt/releases/download/v1.1/MTNT.1.1.tar.gz
    checksum: md5:8ce1831ac584979ba8cdcd9d4be43e1d
    licence: &reddit Reddit's API terms
    citation: &mtnt "Michel and Neubig 2018, MTNT: A Testbed for Machine Translation of Noisy Text"
  mtnt2019:
    url: https://pmichel31415.github.io/hosting/MTNT2019.tar.gz
    checksum: md5:78a672e1931f106a8549023c0e8af8f6
    licence: *reddit
    citation: Li et al. 2019, Findings of the First Shared Task on Machine Translation Robustness
  mtnt-clean-en-ja:
    url: https://github.com/pmichel31415/mtnt/releases/download/v1.1/clean-data-en-ja.tar.gz
    licence: Those of KFTT, TED and JESC
    citation: *mtnt
  phemt:
    url: https://github.com/cl-tohoku/PheMT/archive/7d93144297ff8f9c37ff8c13d29d2a240e7d2701.tar.gz
    file: phemt.tar.gz
    licence: Not stated; the text is MTNT's
    citation: "Fujii et al. 2020, PheMT: A Phenomenon-wise Dataset for Machine Translation Robustness on User-Generated Contents"
  iwslt14:
    url: http://dl.fbaipublicfiles.com/fairseq/data/iwslt14/de-en.tgz
    licence: &ted CC BY-NC-ND 3.0
    citation: Cettolo et al. 2014, Report on the 11th IWSLT Evaluation Campaign
  ted-en-ja:
    url: https://wit3.fbk.eu/archive/2017-01-trnted//texts/en/ja/en-ja.tgz
    second_url: https://huggingface.co/datasets/IWSLT/iwslt2017/resolve/main/data/2017-01-trnted/texts/en/ja/en-ja.zip
    note: The archive is WIT3's release 2017-01, whose own address is reported dead.
    licence: *ted
    citation: "Cettolo et al. 2012, WIT3: Web Inventory of Transcribed and Translated Talks"
  kftt:
    url: http://www.phontron.com/kftt/download/kftt-data-1.0.tar.gz
    licence: CC BY-SA 3.0
    citation: Neubig 2011, The Kyoto Free Translation Task; the text is NICT's
  jesc:
    url: https://nlp.stanford.edu/projects/jesc/data/split.tar.gz
    file: jesc-split.tar.gz
    licence: Creative Commons; see the project's page
    citation: "Pryzant et al. 2018, JESC: Japanese-English Subtitle Corpus"
  tatoeba-fr: &tatoeba
    url: https://www.manythings.org/anki/fra-eng.zip
    note: The file grows a few times a year, so two users may not get the same pairs.
    licence: CC BY 2.0
    citation: The contributors of tatoeba.org, as selected by manythings.org/anki
  tatoeba-de: {<<: *tatoeba, url: "https://www.manythings.org/anki/deu-eng.zip"}
  tatoeba-ja: {<<: *tatoeba, url: "https://www.manythings.org/anki/jpn-eng.zip"}
  natural-noise:
    url: https://raw.githubusercontent.com/ybisk/charNMT-noise/master/noise/de.natural
    licence: Those of RWSE and MERLIN
    citation: &belinkov Belinkov and Bisk 2018, Synthetic and Natural Noise Both Break Neural Machine Translation
  natural-noise-fr:
    url: https://raw.githubusercontent.com/ybisk/charNMT-noise/master/noise/fr.natural
    licence: That of WiCoPaCo
    citation: *belinkov

corpora:
  europarl-v7:
    archive: europarl-v7
    members: ["training/europarl-v7.{pair}.{source}", "training/europarl-v7.{pair}.{target}"]
    pairs: {fr-en: {lines: 2007723, megabytes: 650}, de-en: {lines: 1920209, megabytes: 620}}
  news-commentary-v10:
    archive: news-commentary-v10
    members: ["news-commentary-v10.{pair}.{source}", "news-commentary-v10.{pair}.{target}"]
    pairs: {fr-en: {lines: 200000, megabytes: 65}, de-en: {lines: 216000, megabytes: 70}}
  commoncrawl:
    archive: commoncrawl
    members: ["commoncrawl.{pair}.{source}", "commoncrawl.{pair}.{target}"]
    pairs: {fr-en: {lines: 3244152, megabytes: 940}, de-en: {lines: 2399123, megabytes: 660}}
  un:
    archive: un
    members: [un/undoc.2000.fr-en.fr, un/undoc.2000.fr-en.en]
    pairs: {fr-en: {lines: 12886831, megabytes: 4500}}
  giga-fren:
    archive: giga-fren
    members: [giga-fren.release2.fixed.fr.gz, giga-fren.release2.fixed.en.gz]
    pairs: {fr-en: {lines: 22520376, megabytes: 8400}}
  newsdiscussdev2015:
    archive: wmt15-dev
    members: [dev/newsdiscussdev2015-fren-src.fr.sgm, dev/newsdiscussdev2015-fren-ref.en.sgm]
    pairs: {fr-en: {lines: 1500}}
  newsdiscusstest2015:
    archive: wmt15-test
    members:
      - test/newsdiscusstest2015-{source}{target}-src.{source}.sgm
      - test/newsdiscusstest2015-{source}{target}-ref.{target}.sgm
    pairs: {fr-en: {lines: 1500}, en-fr: {lines: 1500}}
  newstest2015:
    archive: wmt15-test
    members: ["test/newstest2015-{source}{target}-src.{source}.sgm", "test/newstest2015-{source}{target}-ref.{target}.sgm"]
    pairs: {de-en: {lines: 2169}, en-de: {lines: 2169}}
  newstest2016:
    archive: wmt16-test
    members: ["test/newstest2016-{source}{target}-src.{source}.sgm", "test/newstest2016-{source}{target}-ref.{target}.sgm"]
    pairs: {de-en: {lines: 2999}, en-de: {lines: 2999}}
  wmt16-it:
    archive: wmt16-it
    members: [wmt16-it-task-references/Batch3a_en.txt, wmt16-it-task-references/Batch3a_de.txt]
    pairs: {en-de: {lines: 1000}}
  wmt18-biomedical:
    archive: wmt18-biomedical
    members: [wmt18.medline.de-en.de, wmt18.medline.de-en.en]
    pairs: {de-en: {lines: 321}}

  mtnt-train: &mtnt-train
    archive: mtnt
    members: ["MTNT/train/train.{pair}.tsv"]
    pairs: {fr-en: {lines: 19161}, en-fr: {lines: 35692}, ja-en: {lines: 6506}, en-ja: {lines: 5775}}
  mtnt-train-reversed: {<<: *mtnt-train, other_direction: true}
  mtnt-valid:
    archive: mtnt
    members: ["MTNT/valid/valid.{pair}.tsv"]
    pairs: {fr-en: {lines: 886}, en-fr: {lines: 852}, ja-en: {lines: 965}, en-ja: {lines: 954}}
  mtnt-test:
    archive: mtnt
    members: ["MTNT/test/test.{pair}.tsv"]
    pairs: {fr-en: {lines: 1022}, en-fr: {lines: 1020}, ja-en: {lines: 1001}, en-ja: {lines: 1002}}
  mtnt-monolingual-en: {archive: mtnt, members: [MTNT/monolingual/train.en], language: en}
  mtnt-monolingual-fr: {archive: mtnt, members: [MTNT/monolingual/train.fr], language: fr}
  mtnt-monolingual-ja: {archive: mtnt, members: [MTNT/monolingual/train.ja], language: ja}
  mtnt2019:
    archive: mtnt2019
    members: ["MTNT2019/{pair}.final.tsv"]
    pairs: {fr-en: {}, en-fr: {}, ja-en: {}, en-ja: {}}
  # The robustness card reads it, and expects its files in this order.
  phemt:
    archive: phemt
    members: ["PheMT-7d93144297ff8f9c37ff8c13d29d2a240e7d2701/{set}/{set}.tsv"]
    sets: [proper, abbrev, colloq, variant]
  # KFTT, TED and JESC as Post and Duh had them. Its layout is not known, so it can only be downloaded.
  mtnt-clean-en-ja: {archive: mtnt-clean-en-ja}

  iwslt14-train: &iwslt14-train
    archive: iwslt14
    members: [de-en/train.tags.de-en.de, de-en/train.tags.de-en.en]
    lines: {except_every: 23}
    pairs: {de-en: {lines: 167000, megabytes: 34}}
  iwslt14-valid: {<<: *iwslt14-train, lines: {every: 23}, pairs: {de-en: {lines: 7600}}}
  iwslt14-test:
    archive: iwslt14
    members: ["de-en/IWSLT14.{set}.de-en.de.xml", "de-en/IWSLT14.{set}.de-en.en.xml"]
    sets: [TED.dev2010, TEDX.dev2012, TED.tst2010, TED.tst2011, TED.tst2012]
    pairs: {de-en: {lines: 6750}}

  kftt-train:
    archive: kftt
    members: [kftt-data-1.0/data/orig/kyoto-train.ja, kftt-data-1.0/data/orig/kyoto-train.en]
    pairs: {ja-en: {lines: 440288, megabytes: 120}}
  kftt-dev:
    archive: kftt
    members: [kftt-data-1.0/data/orig/kyoto-dev.ja, kftt-data-1.0/data/orig/kyoto-dev.en]
    pairs: {ja-en: {lines: 1166}}
  kftt-test:
    archive: kftt
    members: [kftt-data-1.0/data/orig/kyoto-test.ja, kftt-data-1.0/data/orig/kyoto-test.en]
    pairs: {ja-en: {lines: 1160}}
  kftt-segmented:
    archive: kftt
    members: [kftt-data-1.0/data/tok/kyoto-train.ja, kftt-data-1.0/data/tok/kyoto-test.ja]
  ted-train:
    archive: ted-en-ja
    members: [en-ja/train.tags.en-ja.en, en-ja/train.tags.en-ja.ja]
    pairs: {en-ja: {lines: 223108, megabytes: 50}}
  ted-tst2014:
    archive: ted-en-ja
    members: [en-ja/IWSLT17.TED.tst2014.en-ja.en.xml, en-ja/IWSLT17.TED.tst2014.en-ja.ja.xml]
    pairs: {en-ja: {}}
  ted-tst2015:
    archive: ted-en-ja
    members: [en-ja/IWSLT17.TED.tst2015.en-ja.en.xml, en-ja/IWSLT17.TED.tst2015.en-ja.ja.xml]
    pairs: {en-ja: {}}
  jesc-train: &jesc
    archive: jesc
    members: [split/train]
    format: tsv
    columns: [1, 2]
    pairs: {en-ja: {lines: 2797388, megabytes: 220}}
  jesc-dev: {<<: *jesc, members: [split/dev], pairs: {en-ja: {lines: 2000}}}
  jesc-test: {<<: *jesc, members: [split/test], pairs: {en-ja: {lines: 2000}}}

  tatoeba-fr: &sentences
    archive: tatoeba-fr
    members: [fra.txt]
    format: tsv
    columns: [1, 2]
    pairs: {en-fr: {lines: 200000, megabytes: 15}}
  tatoeba-de: {<<: *sentences, archive: tatoeba-de, members: [deu.txt], pairs: {en-de: {lines: 250000, megabytes: 19}}}
  tatoeba-ja: {<<: *sentences, archive: tatoeba-ja, members: [jpn.txt], pairs: {en-ja: {lines: 100000, megabytes: 9}}}
  natural-noise-de: {archive: natural-noise, members: [de.natural]}
  natural-noise-fr: {archive: natural-noise-fr, members: [fr.natural]}
