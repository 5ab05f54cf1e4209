<?xml version="1.0" encoding="UTF-8"?>
<entry>
  <name>imageBlur</name>
  <title>A 2-D grid, constant memory and shared memory</title>
  <description>How do you blur an image on the GPU? Computes a convolution with one thread for each pixel, then with the weights in constant memory, then from a tile with its halo in shared memory, then with several outputs per thread, and last with asynchronous copies.</description>
  <course>
    <group>First steps</group>
    <place>125</place>
  </course>
  <headline ratio="tuned_vs_copy">7 × 7 weights: {} a copy</headline>
  <share ratio="tuned_vs_copy" of="limit">a copy</share>
  <sweep ratio="tuned_vs_copy" of="a copy">
    <arguments>--form=tuned --form=copy</arguments>
    <shape name="224 × 224, radius 3">--size=224 --height=224 --radius=3</shape>
    <shape name="640 × 480, radius 1">--size=640 --height=480 --radius=1</shape>
    <shape name="1,280 × 720, radius 2">--size=1280 --height=720 --radius=2</shape>
    <shape name="1,920 × 1,080, radius 1">--size=1920 --height=1080 --radius=1</shape>
    <shape name="1,920 × 1,080, radius 3">--size=1920 --height=1080 --radius=3</shape>
    <shape name="2,560 × 1,440, radius 3">--size=2560 --height=1440 --radius=3</shape>
    <shape name="3,840 × 2,160, radius 2">--size=3840 --height=2160 --radius=2</shape>
    <shape name="4,031 × 3,023, radius 3">--size=4031 --height=3023 --radius=3</shape>
    <shape name="8,192 × 6,144, radius 3">--size=8192 --height=6144 --radius=3</shape>
    <shape name="300 × 20,000, radius 3">--size=300 --height=20000 --radius=3</shape>
    <shape name="30,000 × 100, radius 3">--size=30000 --height=100 --radius=3</shape>
    <shape name="40 × 100,000, radius 2">--size=40 --height=100000 --radius=2</shape>
    <shape name="200,000 × 20, radius 3">--size=200000 --height=20 --radius=3</shape>
  </sweep>
  <roofline form="tuned">98/8</roofline>
  <exercise>
    <arguments>--size=8192 --radius=3</arguments>
    <reference form="copy">a copy</reference>
    <step form="naive">Step 1: one thread for each pixel</step>
    <step form="constant">Step 2: the weights in constant memory</step>
    <step form="tiled">Step 3: a tile in shared memory</step>
    <step form="coarsened">Step 4: several outputs per thread</step>
    <step form="tuned">Step 5: asynchronous copies</step>
  </exercise>
  <type>exe</type>
  <options>
    <size>Width in pixels</size>
    <option name="height"/>
    <option name="radius">1 to 7</option>
    <option name="output"/>
  </options>
  <primary_file>imageBlur.cu</primary_file>
  <keyconcepts>
    <concept level="basic">2-D Grid</concept>
    <concept level="basic">Constant Memory</concept>
    <concept level="basic">Shared Memory</concept>
    <concept level="basic">Thread Coarsening</concept>
  </keyconcepts>
  <keywords>
    <keyword>convolution</keyword>
    <keyword>image</keyword>
    <keyword>halo</keyword>
    <keyword>tile</keyword>
  </keywords>
  <cuda_api_list>
    <toolkit>cudaStreamSynchronize</toolkit>
  </cuda_api_list>
  <sm-arch>sm50</sm-arch>
  <sm-arch>sm52</sm-arch>
  <sm-arch>sm53</sm-arch>
  <sm-arch>sm60</sm-arch>
  <sm-arch>sm61</sm-arch>
  <sm-arch>sm70</sm-arch>
  <sm-arch>sm72</sm-arch>
  <sm-arch>sm75</sm-arch>
  <sm-arch>sm80</sm-arch>
  <sm-arch>sm86</sm-arch>
  <sm-arch>sm87</sm-arch>
  <sm-arch>sm89</sm-arch>
  <sm-arch>sm90</sm-arch>
  <sm-arch>sm100</sm-arch>
  <sm-arch>sm110</sm-arch>
  <sm-arch>sm120</sm-arch>
  <supported_envs>
    <env>
      <platform>linux</platform>
    </env>
    <env>
      <platform>windows</platform>
    </env>
  </supported_envs>
  <testing>
    <quick>--size=277 --height=139</quick>
    <sizes>2 3 4 7 127 128 129 131</sizes>
    <large>18995</large>
    <checked forms="*_flat">5719</checked>
    <checked>38503</checked>
    <features/>
  </testing>
</entry>
