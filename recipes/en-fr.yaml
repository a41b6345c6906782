# English to French, the task's fourth direction: the fr-en recipe turned round. Post and Duh did not enter it.
extends: fr-en
pair: en-fr
published: null
