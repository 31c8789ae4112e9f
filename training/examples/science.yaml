# Invented sources and claims, written and labelled by a language model.
- question: Does zinc help with colds?
  source: |
    We randomised 412 adults within 24 hours of cold onset to zinc acetate lozenges or placebo. Median time to recovery was 7.1 days with zinc and 7.0 days with placebo (p = 0.81). An unpleasant taste was reported by 46% of the zinc group and 12% of controls.
  supports: ["Zinc does not shorten colds.", "Zinc lozenges can leave a bad taste.", "In a trial of about 400 adults, people recovered in roughly a week whether they took zinc or a placebo."]
  refutes: ["Zinc speeds recovery from a cold.", "Complaints about taste were more common with the placebo than with zinc."]
  neither: ["Zinc does not prevent colds.", "In a trial of about 400 nurses, people recovered in roughly a week whether they took zinc or a placebo."]
  answers: [["Did zinc beat the placebo?", "No.", supports], ["How many zinc users disliked the taste?", "12%.", refutes]]
- source: |
    Among 18,300 postmenopausal women followed for eleven years, those walking at least four hours weekly had a 38% lower incidence of hip fracture than sedentary women. The association persisted after adjustment for weight and smoking. No association with wrist fracture was observed.
  supports: ["Older women who walk regularly break their hips less often.", "Walking was tied to fewer hip fractures, though not to fewer wrist fractures.", "Differences in smoking and body weight did not explain away the link."]
  refutes: ["Walking is linked to more broken hips.", "Inactive women have the lowest hip fracture risk.", "The link vanished once weight and smoking were taken into account."]
  neither: ["Older women who swim regularly break their hips less often.", "Walking was tied to fewer hip fractures because it improves balance."]
- title: Velastatin after myocardial infarction > Results
  source: |
    The drug lowered LDL cholesterol by 41% relative to placebo at one year. Recurrent infarction occurred in 5.2% of treated patients versus 8.9% of controls (p < 0.001). All-cause mortality did not differ between groups. Myalgia was twice as frequent with active treatment.
  supports: ["Velastatin helps prevent second heart attacks.", "Velastatin can cause muscle pain.", "Although velastatin cut LDL cholesterol by around 40%, patients taking it were no less likely to die."]
  refutes: ["Velastatin has no side effects.", "Velastatin raises LDL cholesterol.", "Fewer patients died on velastatin than on placebo."]
  neither: ["Velastatin helps prevent strokes.", "Velastatin does not harm the liver."]
- source: |
    In a national cohort of 540,000 children, autism was diagnosed at the same rate in those who had and had not received the measles vaccine (hazard ratio 0.99, 95% CI 0.92 to 1.06). Results were unchanged among children with an affected sibling and did not vary with age at vaccination.
  supports: ["The measles vaccine is not linked to autism.", "Even children with an autistic sibling faced no added risk from vaccination.", "A study of over half a million children found that the timing of the shot made no difference to autism rates."]
  refutes: ["Measles shots cause autism.", "Vaccinating earlier raised the chance of an autism diagnosis."]
  neither: ["The measles vaccine is not linked to asthma.", "A Swedish study of over half a million children found no link with autism."]
- question: Is it fine to drink coffee in the evening?
  source: |
    Thirty healthy volunteers took 200 mg of caffeine or placebo five hours before bedtime in a crossover design. Caffeine prolonged sleep onset by 24 minutes and reduced total sleep by 43 minutes. Participants' own ratings of sleep quality, however, were similar under both conditions.
  supports: ["Caffeine makes it harder to fall asleep.", "People can lose sleep to caffeine without rating their night as worse.", "Taken five hours before bed, caffeine cost volunteers about three quarters of an hour of sleep."]
  refutes: ["Caffeine wears off well within five hours and leaves sleep untouched.", "People fall asleep faster after caffeine.", "Volunteers said they slept much worse after caffeine."]
  neither: ["Caffeine makes nightmares more likely.", "Morning coffee does not affect sleep."]
  answers: [["Did caffeine cut sleep time?", "Yes.", supports], ["How much longer did falling asleep take?", "43 minutes.", refutes]]
- source: |
    Deletion of Tarb2 in mice produced severe obesity by twelve weeks of age. Knockout animals ate no more than their littermates but expended 19% less energy. Restoring the gene in brown adipose tissue normalised body weight, whereas restoring it in the liver had no effect.
  supports: ["Tarb2 protects mice against obesity.", "Mice can become obese without eating more.", "Putting Tarb2 back into brown fat, but not the liver, returned the animals to a normal weight."]
  refutes: ["Mice lacking Tarb2 are lean.", "The knockout mice gained weight because they overate.", "Putting Tarb2 back into the liver returned the animals to a normal weight."]
  neither: ["Tarb2 mutations are common in obese people.", "Mice lacking Tarb2 are obese and infertile."]
- source: |
    Pooling fourteen trials, we found that antibiotics did not reduce the duration of cough in otherwise healthy adults with acute bronchitis. Adverse events, chiefly diarrhoea and nausea, were significantly more common with antibiotics. Evidence in frail elderly patients was too sparse to permit any conclusion.
  supports: ["Antibiotics do not clear a bronchitis cough faster in healthy adults.", "Antibiotics can upset the stomach.", "According to the review, it remains unclear whether frail older people benefit."]
  refutes: ["Antibiotics are an effective remedy for a bronchitis cough in healthy adults.", "Antibiotics are harmless.", "The review firmly established a benefit in frail older people."]
  neither: ["Most bronchitis is caused by viruses.", "Antibiotics do not clear sinus infections faster."]
- title: Neonicotinoid exposure and bumblebee colonies
  source: |
    Colonies placed beside treated rapeseed gained less mass and produced 62% fewer new queens than those beside untreated fields. Foragers made trips of similar length but returned with less pollen. Honeybee hives at the same sites showed no measurable change over the season.
  supports: ["Neonicotinoids harm bumblebees.", "Not all bees respond to these pesticides in the same way.", "Exposed bumblebee colonies grew more slowly and raised fewer than half as many queens."]
  refutes: ["Neonicotinoids are safe for all bees.", "Honeybees suffered more than bumblebees.", "Exposed foragers brought home more pollen."]
  neither: ["Neonicotinoids harm butterflies.", "Exposed foragers brought home less pollen because their memory was impaired."]
- question: Does sugar make children hyperactive?
  source: |
    Children described by their parents as sugar-sensitive received sucrose or aspartame diets for three weeks each. Blinded observers detected no differences in activity or attention. Parents who were falsely told that their child had consumed sugar nevertheless rated the child as markedly more restless.
  supports: ["Sugar does not make kids hyperactive.", "Parents' expectations colour how they see their children's behaviour.", "Attention was the same on the sugar diet as on the sweetener diet."]
  refutes: ["Sugar makes kids hyperactive.", "Parents' ratings are unaffected by what they believe their child ate."]
  neither: ["Food dyes do not make kids hyperactive.", "Attention and sleep were the same on both diets."]
  answers: [["Did observers see a difference?", "Yes.", refutes], ["How long did each diet last?", "Three weeks.", supports]]
- source: |
    Infants at high risk of allergy were assigned to regular peanut consumption from five months or to strict avoidance. At age five, peanut allergy was present in 3% of consumers and 16% of avoiders. Rates of eczema and serious adverse events were comparable in the two arms.
  supports: ["Feeding peanuts early helps prevent peanut allergy.", "High-risk babies kept away from peanuts were about five times as likely to become allergic.", "Early peanut feeding had no effect on eczema."]
  refutes: ["Avoiding peanuts protects babies from allergy.", "None of the children who ate peanuts became allergic.", "Early peanut feeding cleared up eczema."]
  neither: ["Feeding eggs early helps prevent egg allergy.", "The protection from early peanut feeding lasts into adulthood."]
- source: |
    Satellite altimetry indicates that the Korvath ice cap thinned by an average of 0.7 m per year between 2003 and 2021, with the rate doubling after 2012. Snowfall was stable throughout. The loss is therefore most likely attributable to warmer summers, although an oceanic contribution cannot be excluded.
  supports: ["The Korvath ice cap is losing ice at a faster pace than before.", "Summer warming is probably behind the thinning.", "The ocean may also play a part in the loss."]
  refutes: ["The Korvath ice cap is getting thicker.", "A drop in snowfall explains the thinning.", "The authors ruled out any role for the ocean."]
  neither: ["The Korvath ice cap will be gone by 2100.", "Summer warming, which reached two degrees, is probably behind the thinning."]
- title: Arthroscopy versus sham surgery for knee osteoarthritis
  source: |
    Pain scores improved substantially in both groups over 24 months, and at no time point was the real procedure superior. Walking speed was likewise equivalent. Patients could not guess their allocation better than chance. Two infections occurred, both after the real procedure.
  supports: ["Keyhole surgery for knee arthritis works no better than a placebo.", "People felt less pain even after a fake operation.", "Patients were unable to tell which operation they had received."]
  refutes: ["Arthroscopy relieves arthritic knee pain better than fake surgery.", "Knee arthroscopy carries no risk of infection.", "Only those who had real surgery improved."]
  neither: ["Knee replacement works no better than a placebo.", "The two infections cleared up with antibiotics."]
- source: |
    Healthy older adults completed forty sessions of a commercial brain-training game. Performance on the trained tasks rose sharply and remained elevated six months later. There was no transfer to untrained measures of memory, reasoning or everyday functioning relative to a group that watched documentaries.
  supports: ["Brain games make you better at the games themselves.", "Brain training does not improve general memory.", "The gains on practised tasks were still there half a year on."]
  refutes: ["Brain games boost overall thinking skills.", "The gains on practised tasks faded within weeks.", "Brain training helps seniors cope with daily life."]
  neither: ["Learning a language does not improve general memory.", "Participants enjoyed the games more than the documentaries."]
- question: Are e-cigarettes useful for quitting?
  source: |
    One-year abstinence from tobacco was 17% among smokers given e-cigarettes and 9% among those given nicotine patches. Of successful quitters in the vaping arm, 78% were still vaping at one year. Throat irritation was more common with e-cigarettes, and nausea with patches.
  supports: ["Vaping helps people stop smoking.", "Most people who quit with e-cigarettes keep using them.", "Most smokers in the study failed to quit, whichever aid they were given."]
  refutes: ["Patches work better than vapes for quitting.", "Most smokers who were given e-cigarettes quit tobacco.", "Patches caused more throat irritation."]
  neither: ["Vaping leads teenagers to start smoking.", "Vapes are both cheaper and more effective than patches."]
  answers: [["Which aid caused more nausea?", "Patches.", supports], ["Were quitters mostly still vaping after a year?", "No.", refutes]]
- source: |
    Contrary to our hypothesis, beta-carotene supplementation increased lung cancer incidence among male smokers by 21%, and the trial was halted early. Vitamin E, tested in the same population, neither raised nor lowered incidence. The mechanism of the excess risk remains unknown.
  supports: ["Some supplements can be harmful.", "Beta-carotene pills raise lung cancer risk in men who smoke.", "The researchers had not expected the result and cannot yet explain it."]
  refutes: ["Beta-carotene protects smokers from lung cancer.", "Vitamin E prevents lung cancer in smokers.", "The trial ran to its planned end."]
  neither: ["Beta-carotene pills raise lung cancer risk in women who have never smoked.", "Vitamin E has no effect on heart disease."]
- source: |
    Ten nights of sleep restricted to five hours lowered insulin sensitivity by 23% in healthy young men. Daily energy intake rose by about 350 kcal, mostly from evening snacks. Two nights of unrestricted recovery sleep relieved sleepiness but failed to restore insulin sensitivity.
  supports: ["Short sleep makes people eat more.", "Lack of sleep impairs the body's response to insulin.", "A couple of long nights made the men less sleepy without undoing the metabolic harm."]
  refutes: ["Two nights of catch-up sleep reverse all the effects of sleep loss.", "People eat less when they are short of sleep.", "The extra calories came mainly at breakfast."]
  neither: ["Short sleep weakens the immune system.", "The men ate more because their ghrelin levels rose."]
- title: Cover crops in dryland wheat > Abstract
  source: |
    Across 26 farms, the practice halved soil erosion and raised topsoil carbon modestly over eight years. Wheat yields were unaffected in wet years but fell by 11% in dry years, probably because of depleted soil moisture. Legume and grass covers performed similarly.
  supports: ["Cover crops reduce erosion.", "Cover crops can lower wheat harvests when rain is scarce.", "It made little difference whether farmers planted legumes or grasses."]
  refutes: ["Cover crops always increase yields.", "Cover crops deplete soil carbon.", "The yield loss was confined to wet years."]
  neither: ["Cover crops suppress weeds.", "Cover crops reduced erosion and fertiliser costs on the 26 farms."]
- source: |
    Moderate drinkers had lower cardiovascular mortality than abstainers in crude analyses. This advantage disappeared once former drinkers, many of whom had stopped because of illness, were removed from the reference group. Blood pressure rose linearly with intake, with no evidence of a safe threshold.
  supports: ["The apparent heart benefit of moderate drinking went away when ex-drinkers were excluded.", "The more people drink, the higher their blood pressure tends to be.", "Many ex-drinkers had given up for health reasons."]
  refutes: ["Moderate drinkers outlived lifelong abstainers thanks to fewer heart deaths.", "Alcohol is associated with lower blood pressure.", "Blood pressure rises only with heavy drinking."]
  neither: ["Red wine is healthier than beer.", "The more people drink, the higher their cancer risk tends to be."]
- question: Should I stretch before running?
  source: |
    Army recruits (n = 1,620) were cluster-randomised to warm up with or without static stretching. Over twelve weeks, lower-limb injury rates were indistinguishable. Poor baseline aerobic fitness and older age strongly predicted injury, whereas height and body mass did not.
  supports: ["Static stretching before exercise does not prevent leg injuries.", "Unfit recruits get hurt more often.", "Age mattered for injury risk, but weight did not."]
  refutes: ["Stretching first protects your legs from injury.", "Heavier recruits get hurt more often.", "The youngest recruits were at the greatest risk."]
  neither: ["Stretching does not relieve muscle soreness.", "Shin splints were the most common injury in both groups."]
  answers: [["Did height predict injury?", "No.", supports], ["Did fitness predict injury?", "Yes.", supports], ["How long was follow-up?", "Twelve months.", refutes]]
- source: |
    Compound KL-77 killed methicillin-resistant Staphylococcus aureus in culture by disrupting the cell membrane and cleared skin infections in mice. It was inactive against Gram-negative species. No resistant mutants emerged over 30 passages. The compound has not yet been administered to humans.
  supports: ["KL-77 can kill drug-resistant bacteria.", "KL-77 has worked in animals but is untested in people.", "The bacteria did not evolve resistance to it during the experiment."]
  refutes: ["KL-77 kills all kinds of bacteria.", "KL-77 has cured skin infections in human patients.", "Resistance to KL-77 arose quickly."]
  neither: ["KL-77, which comes from a soil fungus, attacks the cell membrane.", "KL-77 is not toxic to the kidneys."]
- source: |
    Students taught in their self-reported preferred style, visual or verbal, scored no higher than mismatched students. In contrast, those who practised recalling the material retained 30% more after one week than those who reread it, even though rereaders expressed greater confidence.
  supports: ["Matching lessons to learning styles does not raise scores.", "Self-testing beats rereading.", "Feeling confident does not always mean having learned more."]
  refutes: ["Students learn best in their preferred style.", "Rereading is the better way to remember material.", "Those who practised recall were the more confident group."]
  neither: ["Handwritten notes beat typed ones.", "Most teachers believe in learning styles."]
- title: Low-emission zones and child health
  source: |
    Roadside nitrogen dioxide fell by 29% in the three years after the zone was introduced, while fine particulate levels were unchanged. Paediatric asthma admissions declined by 14% relative to comparison cities. The decline was largest in the poorest districts. We found no displacement of traffic to surrounding roads.
  supports: ["Children were hospitalised for asthma less often after the low-emission zone began.", "Poor neighbourhoods saw the biggest health gain.", "Not every pollutant went down."]
  refutes: ["The zone just pushed traffic onto nearby streets.", "Wealthy areas benefited most.", "Fine particles dropped by nearly a third."]
  neither: ["The zone did not hurt local shops.", "Asthma admissions fell among both children and pensioners."]
- source: |
    In 9,800 community-dwelling adults over 70 without heart disease, daily low-dose aspirin did not prolong disability-free survival or reduce cardiovascular events. Major haemorrhage, predominantly gastrointestinal, occurred in 3.9% of the aspirin group compared with 2.7% of the placebo group (p < 0.01).
  supports: ["Aspirin increases the risk of bleeding.", "Daily aspirin does not protect the hearts of healthy seniors.", "Most of the serious bleeds were in the digestive tract."]
  refutes: ["An aspirin a day keeps healthy seniors free of disability for longer.", "Low-dose aspirin is risk-free.", "Most of the serious bleeds were in the brain."]
  neither: ["Daily aspirin does not help people who have already had a heart attack.", "Aspirin lowers the risk of bowel cancer."]
- question: Does the planet Helin-4b have water?
  source: |
    Transmission spectra of Helin-4b show a clear water vapour signature but no detectable methane. A tentative sulphur dioxide feature, at 2.1 sigma, requires confirmation. With a dayside temperature near 1,100 K and a radius 1.3 times Jupiter's, the planet cannot sustain liquid water.
  supports: ["There is water in the atmosphere of Helin-4b.", "Helin-4b is bigger than Jupiter.", "Sulphur dioxide may be present, but the evidence is not yet firm."]
  refutes: ["Helin-4b has oceans of water.", "Sulphur dioxide has been definitively confirmed.", "Methane was found in abundance."]
  neither: ["Helin-4b has no moons.", "Helin-4b, which orbits a red dwarf, is bigger than Jupiter."]
  answers: [["Was methane detected?", "Yes.", refutes], ["How hot is the dayside?", "About 1,100 K.", supports]]
- source: |
    Supervised exercise reduced depressive symptoms as much as sertraline over sixteen weeks in adults with mild to moderate depression, and both outperformed placebo. Medication acted more quickly. At ten months, relapse was less frequent in the exercise group. Patients with severe depression were excluded.
  supports: ["Exercise eases depression.", "Working out can match an antidepressant for milder depression, though it takes longer to help.", "Sertraline works better than a dummy pill."]
  refutes: ["Physical activity does nothing for depression.", "Exercisers relapsed more often.", "The trial focused on severely depressed patients."]
  neither: ["Exercise eases anxiety.", "Combining exercise with sertraline works better than either alone."]
- source: |
    Eight years after fishing was banned, fish biomass inside the reserve was 3.4 times that on open reefs, and catches in adjacent waters had risen by a quarter. Protection did not, however, lessen coral bleaching during the 2019 heatwave, which was equally severe at all sites.
  supports: ["Fishing bans help fish stocks.", "Fishers near the reserve caught more after it was created.", "The reserve did not shield corals from heat."]
  refutes: ["Protected corals escaped bleaching.", "Nearby catches shrank after the ban.", "Open reefs held more fish than the reserve."]
  neither: ["Marine reserves attract tourists.", "Fish biomass more than tripled in the reserve, led by groupers."]
- title: Cranberry capsules for recurrent urinary infection
  source: |
    Women taking the capsules had 1.1 infections per year versus 1.7 on placebo, a significant reduction. No benefit was seen in the catheterised subgroup. Because 34% of participants withdrew, these findings should be interpreted cautiously. The study was funded by the manufacturer.
  supports: ["Cranberry may help prevent urinary infections in women.", "About a third of the participants dropped out, so the results are uncertain.", "The maker of the capsules paid for the research."]
  refutes: ["Cranberry eliminates urinary infections entirely.", "Cranberry works especially well for people with catheters.", "The research had no industry funding."]
  neither: ["Cranberry may help prevent kidney stones in women.", "About a third of the participants dropped out because of heartburn."]
- source: |
    Genomes from 44 burials show that farming reached the Ostrel valley with incoming migrants rather than through adoption by local foragers. The two populations interbred only rarely for six centuries. None of the early farmers carried the lactase persistence allele, although milk residues are abundant in their pottery.
  supports: ["Migrants brought agriculture to the Ostrel valley.", "The early farmers used milk despite lacking the gene variant for digesting it as adults.", "Farmers and foragers seldom had children together for hundreds of years."]
  refutes: ["Local foragers took up farming by themselves.", "The two groups merged almost immediately.", "The early farmers made no use of milk."]
  neither: ["Migrants from Anatolia brought agriculture to the Ostrel valley.", "The foragers were taller than the farmers."]
- question: Is intermittent fasting better than dieting?
  source: |
    Adults with obesity lost 6.3 kg with an eight-hour eating window and 6.0 kg with conventional calorie restriction over one year, a non-significant difference. Glucose and lipid levels improved equally. Hunger was reported more often in the time-restricted group, but adherence was similar.
  supports: ["Time-restricted eating leads to weight loss.", "Fasting is no better than ordinary dieting for losing weight.", "People on the eating window felt hungry more often, yet stuck to it about as well."]
  refutes: ["Fasting melts far more weight than counting calories.", "Cutting calories does not lead to weight loss.", "Blood sugar improved only in the fasting group."]
  neither: ["Time-restricted eating leads to a longer life.", "Fasting causes no more muscle loss than ordinary dieting."]
  answers: [["Did both groups lose weight?", "No.", refutes], ["Was adherence similar?", "Yes.", supports]]
- source: |
    Hand radiographs of 230 adults showed osteoarthritis in 18% of habitual knuckle crackers and 19% of non-crackers. Neither the duration nor the daily frequency of the habit correlated with joint damage. Family history and manual occupation were each associated with higher prevalence.
  supports: ["Cracking your knuckles is not linked to arthritis.", "Hand arthritis tends to run in families.", "People who work with their hands had arthritis more often."]
  refutes: ["Knuckle cracking gives you arthritis.", "The longer people had cracked their knuckles, the worse their joints were."]
  neither: ["Cracking your knuckles does not weaken your grip.", "Hand arthritis is more common in women."]
