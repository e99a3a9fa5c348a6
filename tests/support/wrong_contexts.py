"""Contexts, prompts and the attention that reads them, each with one fault."""

from dataclasses import replace

from attnproof.impl.constructions.elementwise import context_to_network, network_to_context
from attnproof.impl.constructions.prompts import solved_prompt
from attnproof.impl.constructions.softmax import printed_context
from attnproof.spec import Tokens, softmax
from attnproof.spec.transformer.attention import mix, scores


def context_with_the_biases_negated(net):
    return network_to_context(replace(net, b=-net.b))


def network_with_the_biases_read_first(context):
    return replace(context_to_network(context), b=context.keys[:, 0])


def context_without_the_gain(xp, net, shift):
    return replace(printed_context(xp, net, shift), values=net.c)


def context_without_an_anchor(xp, net, shift):
    return printed_context(xp, net, shift)


def context_anchored_by_ones(xp, net, shift):
    def with_ones(rows):
        return rows.append(xp.repeat(rows.shape[1], xp.number(1)))

    context = printed_context(xp, net, shift)
    return Tokens(with_ones(context.keys), with_ones(context.values))


def shift_that_ignores_the_network(xp, m, s, eps):
    return xp.log(s / eps)


def gaussian_context_with_half_the_slope(xp, centres, values, beta):
    return Tokens(centres.map(lambda c: (beta * c).append(-beta * xp.dot(c, c))), values)


def attention_that_scales_by_the_top_score(xp, context, q):
    s = scores(xp, context.keys, q)
    return mix(xp, softmax(xp, s * xp.greatest(s)), context.values)


def prompt_that_ignores_the_biases_of_the_values(xp, w, G, R, A, B, context):
    def unbiased(affine):
        return replace(affine, bias=0 * affine.bias)

    return solved_prompt(xp, replace(w, value=unbiased(w.value), output=unbiased(w.output)), G, R, A, B, context)
