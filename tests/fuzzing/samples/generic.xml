<instance format="XCSP3" type="CSP">
<variables><array id="x" size="[4]"> 0..3 </array><var id="c" type="symbolic"> a b </var></variables>
<constraints>
<block><intension> or(eq(add(x[0],1),mod(x[1],2)),in(x[2],set(1,2)),lt(if(eq(x[0],1),1,2),dist(x[3],1))) </intension></block>
<group><extension><list> %0 %1 </list><supports> (0,1)(*,2) </supports></extension><args> x[0] x[1] </args><args> x[2..3] </args></group>
<slide circular="true"><list offset="1"> x[] </list><intension> ne(%0,%1) </intension></slide>
<regular><list> x[] </list><transitions> (a,0,a)(a,1,b)(b,2,a) </transitions><start> a </start><final> a b </final></regular>
<mdd><list> x[0] x[1] </list><transitions> (r,0,n)(n,1,t) </transitions></mdd>
<ordered><list> x[] </list><lengths> 0 1 0 </lengths><operator> le </operator></ordered>
<nValues><list> x[] </list><condition> (ge,2) </condition></nValues>
<instantiation><list> x[0] </list><values> 0 </values></instantiation>
</constraints>
</instance>
