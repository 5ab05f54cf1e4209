<?xml version="1.0" encoding="UTF-8"?>
<entry>
  <name>@NAME@</name>
  <description>How fast can the GPU square a vector? Squares a vector on the GPU, checks the result and times it.</description>
  <keyconcepts>
    <concept level="basic">Kernel Launch</concept>
  </keyconcepts>
  <keywords>
    <keyword>vector</keyword>
  </keywords>
  <options>
    <size>Floats</size>
  </options>
  <primary_file>@NAME@.cu</primary_file>
  <sm-arch>sm60</sm-arch>
  <sm-arch>sm70</sm-arch>
  <sm-arch>sm75</sm-arch>
  <sm-arch>sm80</sm-arch>
  <sm-arch>sm90</sm-arch>
  <sm-arch>sm100</sm-arch>
  <sm-arch>sm120</sm-arch>
  <supported_sm_architectures>
    <from>6.0</from>
  </supported_sm_architectures>
  <testing>
    <quick>--size=30011</quick>
    <sizes>511 512 513</sizes>
    <checked>30011</checked>
    <features/>
  </testing>
  <title>Square a vector</title>
  <type>exe</type>
</entry>
