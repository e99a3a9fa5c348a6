(* Inequalities for the library Interval, which knows fewer functions than Definitions.v has. *)

Set Warnings "-ambiguous-paths".
From Coq Require Import Classical.
From Interval Require Export Tactic.
From Attnproof Require Import Rules.
Open Scope R_scope.

Lemma max_by_abs x y : Rmax x y = (x + y + Rabs (x - y)) / 2.
Proof. unfold Rmax, Rabs. destruct Rle_dec, Rcase_abs; lra. Qed.
Lemma min_by_abs x y : Rmin x y = (x + y - Rabs (x - y)) / 2.
Proof. unfold Rmin, Rabs. destruct Rle_dec, Rcase_abs; lra. Qed.

Ltac branches := repeat match goal with
  | |- context [If ?P ?a ?b] =>
      let H := fresh in destruct (classic P) as [H | H];
      [rewrite (If_true P a b H) | rewrite (If_false P a b H)]; revert H
  end.
Ltac lowered search :=
  repeat first [ rewrite power_positive by (lra || search) ]; search.
Ltac opened := cbv [gelu relu sigmoid softplus asinh acosh atanh tanh sinh cosh cbrt sign]; rewrite ?max_by_abs, ?min_by_abs.

Ltac at_a_point bits := opened; lowered ltac:(idtac; interval with (i_prec bits)).
Ltac on_a_box search := opened; branches; intros; repeat match goal with H : _ /\ _ |- _ => destruct H end; first [ lra | lowered search ].
