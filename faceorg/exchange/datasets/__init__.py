"""This package reads face sets and labelled data sets, for training and evaluation."""
