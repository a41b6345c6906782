"""The lexicographical noise of Gupta et al. 2019, section 3.2, and a more lifelike one for training."""

from jhu_robust.text.noise.noising import add_noise, read_word_list
from jhu_robust.text.noise.settings import NoiseSettings

__all__ = ["NoiseSettings", "add_noise", "read_word_list"]
