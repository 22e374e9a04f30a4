hf_add_grammar(frozen_grammar Hf)
