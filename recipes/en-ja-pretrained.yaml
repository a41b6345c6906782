# The ja-en-pretrained recipe turned round. BLEU is measured after KyTea.
extends: ja-en-pretrained
pair: en-ja

# To train a KyTea model from, if its default one cannot be had.
kytea: {catalogue: kftt-segmented}

scales:
  demo: {kytea: {model: trained, generate: 1500}}
  small: &model {systems: {base: {pretrained: {name: staka/fugumt-en-ja}}}}
  paper: *model
